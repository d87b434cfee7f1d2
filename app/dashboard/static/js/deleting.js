// Deleting a model or a corpus, after saying what will go.

import { announce } from "./announcement.js";
import { every, get, key, remove } from "./api.js";
import { Dialog } from "./dialog.js";
import { count, counted, listed, nameOf } from "./formats.js";
import { Loaded, Problem, Warnings } from "./notices.js";
import { html, useState } from "./preact.js";
import { useAction, useLoaded } from "./requests.js";
import { go, link } from "./routes.js";

// For each kind: what `goes` and what `stays`, and the `obstacles` to deleting.
const CONSEQUENCES = {
  async models({ id, parent_id }) {
    const { removes, children, in_the_way } = await get(`models/${id}/deletion`);
    const parts = [
      "its topics and marks",
      removes.labels && `${counted(removes.labels, "label")} that you gave`,
      removes.taggings && `the stored tags of ${counted(removes.taggings, "corpus", "corpora")}`,
      removes.evaluations && counted(removes.evaluations, "evaluation"),
      removes.discoveries && `${counted(removes.discoveries, "search", "searches")} for new themes`,
    ];
    return {
      goes: `${parent_id ? "this version of " : ""}the model, with ${listed(parts.filter(Boolean))}`,
      stays: `Your documents stay${children.length ? `, as well as ${counted(children.length, "model")} made from it` : ""}.`,
      obstacles: [
        ...in_the_way.aliases.map((alias) => `Applications use it as “${alias}”. Move that alias first.`),
        ...(in_the_way.jobs.length ? ["A job needs it. Wait for the job, or cancel it."] : []),
      ],
    };
  },
  async corpora({ id, documents }) {
    const models = await every("models", { corpus_id: id });
    const names = listed([...new Set(models.map((model) => `“${nameOf(model)}”`))].slice(0, 5));
    return {
      goes: documents
        ? `the corpus, with its ${counted(documents, "document")} and all that was found in them`
        : "the corpus",
      stays: "The uploaded file goes too, unless another corpus was read from it.",
      obstacles: models.length ? [`Delete its models first. It has ${count(models.length)}: ${names}.`] : [],
    };
  },
};

export function DeleteButton({ kind, item, onDone }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  if (!key.mayWrite()) return null;
  return html`
    <button class="plain" aria-label=${`Delete ${nameOf(item)}`} onClick=${() => setOpen(true)}>Delete</button>
    ${open && html`<${Confirmation} kind=${kind} item=${item} onDone=${onDone} onClose=${close} />`}`;
}

/** Goes from the page of something deleted to the first page, and says what has gone. */
export function leaveDeleted(item) {
  go();
  if (!item.parent_id) return announce(`“${nameOf(item)}” was deleted.`);
  announce(`That version of “${nameOf(item)}” was deleted. The one that it was made from stays.`, {
    title: "Open it",
    href: link("models", item.parent_id),
  });
}

function Confirmation({ kind, item, onDone, onClose }) {
  const consequences = useLoaded(() => CONSEQUENCES[kind](item), []);
  const deleting = useAction(() => remove(`${kind}/${item.id}`).then(onClose).then(onDone));
  return html`
    <${Dialog} title=${`Delete “${nameOf(item)}”?`} onClose=${onClose}>
      <${Loaded} from=${consequences}>${({ goes, stays, obstacles }) => html`
        <p>This deletes for good ${goes}. ${stays}</p>
        <${Warnings} of=${obstacles} />`}
      <//>
      <${Problem} ...${deleting} />
      <div class="row">
        <button onClick=${onClose}>Keep it</button>
        <button class="primary danger" disabled=${consequences.data?.obstacles.length !== 0} onClick=${deleting.run}>Delete</button>
      </div>
    <//>`;
}
