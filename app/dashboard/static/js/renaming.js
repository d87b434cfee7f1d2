import { key } from "./api.js";
import { submitted } from "./forms.js";
import { Problem } from "./notices.js";
import { html, useLayoutEffect, useRef, useState } from "./preact.js";
import { useAction } from "./requests.js";

/** A heading with a button that turns it into a field. `save` is given the new name, or null for none. */
export function Renamable({ what, name, placeholder, save, children: heading }) {
  const [editing, setEditing] = useState();
  const [field, button] = [useRef(), useRef()];
  const renaming = useAction(async ({ name }) => {
    await save(name.replace(/\s+/g, " ").trim() || null);
    setEditing(false);
  });
  useLayoutEffect(() => {
    if (editing) field.current.select();
    if (editing !== undefined) (editing ? field : button).current.focus();
  }, [editing]);

  if (!key.mayWrite()) return heading;
  if (!editing) {
    return html`
      <div class="row baseline">
        ${heading}
        <button class="plain" ref=${button} aria-label=${`Rename the ${what}`} onClick=${() => setEditing(true)}>Rename</button>
      </div>`;
  }
  const leaveOnEscape = (event) => event.key === "Escape" && setEditing(false);
  return html`
    <form class="row" onSubmit=${submitted(renaming.run)} onKeyDown=${leaveOnEscape}>
      <input ref=${field} name="name" aria-label=${`Name of the ${what}`} size="32" maxlength="200"
        defaultValue=${name} placeholder=${placeholder} />
      <button class="primary">Save</button>
      <button type="button" onClick=${() => setEditing(false)}>Cancel</button>
      <${Problem} error=${renaming.error} />
    </form>`;
}
