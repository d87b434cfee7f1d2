// What edits would change and move, before they are made.

import { post } from "../api.js";
import { Dialog } from "../dialog.js";
import { Excerpt } from "../excerpt.js";
import { counted } from "../formats.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { isPassing, useLoaded } from "../requests.js";
import { Badge } from "../topics/name.js";

const EXAMPLE_CHARACTERS = 200;

/** The edits can be applied before the preview has come, but not once it has refused them. */
export function Preview({ model, edits, onApply, onClose }) {
  const preview = useLoaded(() => post(`${model.path}/edits/preview`, { edits }), [edits]);
  const isRefused = !!preview.error && !isPassing(preview.error);
  return html`
    <${Dialog} title="What this edit would do" onClose=${onClose}>
      <div class="stack preview">
        <${Loaded} from=${preview}>${({ changes, warnings, documents, examples }) => html`
          <p><b>${documents ? `${counted(documents, "document")} would move.` : "No document would move."}</b></p>
          <p class="quiet">Its history would say: ${changes.map(({ text }) => text).join(" ")}</p>
          <${Warnings} of=${warnings} />
          <ul class="rows" aria-label="Documents that would move">
            ${examples.map((example) => html`<${Moved} model=${model} ...${example} />`)}
          </ul>`}
        <//>
      </div>
      <div class="row">
        <button class="primary" autofocus disabled=${isRefused} onClick=${onApply}>Apply</button>
        <button onClick=${onClose}>Cancel</button>
        <span class="quiet">It can be undone.</span>
      </div>
    <//>`;
}

function Moved({ model, text, left, joined }) {
  const name = (index) =>
    html` <span class="topic"><${Badge} index=${index} /> <bdi>${model.topics?.[index]?.label ?? "a new topic"}</bdi></span> `;
  return html`
    <li>
      <div class="stack tight">
        <${Excerpt} text=${text} length=${EXAMPLE_CHARACTERS} />
        <p class="quiet">${left.length > 0 && ["leaves", left.map(name)]}${joined.length > 0 && ["joins", joined.map(name)]}</p>
      </div>
    </li>`;
}
