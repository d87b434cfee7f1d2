// What edits would change and move, before they are made.

import { post } from "../api.js";
import { Dialog } from "../dialog.js";
import { Excerpt } from "../excerpt.js";
import { counted, listed, shortened } from "../formats.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { isPassing, useLoaded } from "../requests.js";
import { Badge } from "../topics/name.js";

const [EXAMPLE_CHARACTERS, NAMED_TOPICS] = [200, 3];

/** The edits can be applied before the preview has come, but not once it has refused them. */
export function Preview({ model, edits, onApply, onClose }) {
  const preview = useLoaded(() => post(`${model.path}/edits/preview`, { edits }), [edits]);
  const isRefused = !!preview.error && !isPassing(preview.error);
  return html`
    <${Dialog} title=${titleOf(edits, model.topics)} onClose=${onClose}>
      <div class="stack preview">
        <${Loaded} from=${preview}>${({ changes, warnings, documents, examples }) => html`
          <p><b>${documents ? `${counted(documents, "document")} would leave or join a topic.` : "No document would move."}</b></p>
          <details open=${!documents || ["split", "add"].includes(edits[0].op)}>
            <summary>What the model's history would say</summary>
            ${changes.map(({ text }) => html`<p class="quiet">${text}</p>`)}
          </details>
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

/** The dashboard proposes edits of one kind at a time. */
function titleOf(edits, topics) {
  const indexes = edits.flatMap((edit) => edit.topics ?? edit.topic ?? []);
  const names = indexes.length > NAMED_TOPICS ? counted(indexes.length, "topic") : listed(indexes.map((index) => `“${shortened(topics[index].label, 60)}”`));
  const [mentions, documents] = ["mentions", "document_ids"].map((member) => edits.flatMap((edit) => edit[member] ?? []).length);
  return {
    merge: `Merge ${names}${edits.length > 1 ? ` into ${edits.length}` : ""}?`,
    split: `Split ${names}?`,
    remove: `Remove ${names}?`,
    add: "Add the topic?",
    assign: `Give ${mentions ? counted(mentions, "mention") : counted(documents, "document")} to ${names}, and let similar ones follow?`,
  }[edits[0].op];
}

function Moved({ model, text, left, joined }) {
  const name = (index) =>
    html` <span class="topic"><${Badge} index=${index} /> <bdi>${model.topics?.[index]?.label ?? "a new topic"}</bdi></span> `;
  return html`
    <li>
      <div class="stack tight">
        <${Excerpt} text=${text} length=${EXAMPLE_CHARACTERS} />
        <p class="quiet row">
          ${left.length > 0 && html`<span>Leaves ${left.map(name)}</span>`}
          ${joined.length > 0 && html`<span>Joins ${joined.map(name)}</span>`}
        </p>
      </div>
    </li>`;
}
