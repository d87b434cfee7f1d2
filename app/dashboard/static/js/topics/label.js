// A topic's label as a heading that can be edited.

import { patch } from "../api.js";
import { submitted } from "../forms.js";
import { Problem } from "../notices.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { useAction } from "../requests.js";
import { Badge } from "./name.js";

export function Label({ model, topic }) {
  const [editing, setEditing] = useState();
  const [field, button] = [useRef(), useRef()];
  const renaming = useAction(async ({ label }) => {
    await patch(`${model.path}/topics/${topic.index}`, { label: label.trim() || null });
    model.reload();
    setEditing(false);
  });
  useLayoutEffect(() => {
    if (editing) field.current.select();
    if (editing !== undefined) (editing ? field : button).current.focus();
  }, [editing]);

  if (!editing) {
    return html`
      <div class="row">
        <h2 class="topic large"><${Badge} index=${topic.index} /> <bdi>${topic.label}</bdi></h2>
        <button class="plain" ref=${button} onClick=${() => setEditing(true)}>Rename</button>
      </div>`;
  }
  const leaveOnEscape = ({ key }) => key === "Escape" && setEditing(false);
  return html`
    <form class="row" onSubmit=${submitted(renaming.run)} onKeyDown=${leaveOnEscape}>
      <input ref=${field} name="label" aria-label="Label" size="32" maxlength="200" defaultValue=${topic.label}
        placeholder="Empty for the automatic label" />
      <button class="primary">Save</button>
      <button type="button" onClick=${() => setEditing(false)}>Cancel</button>
      <${Problem} error=${renaming.error} />
    </form>`;
}
