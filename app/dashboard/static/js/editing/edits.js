// Edits. Each gives a new model, so undoing one is going back to its parent.

import { announce } from "../announcement.js";
import { key, post, remove } from "../api.js";
import { Dialog } from "../dialog.js";
import { counted } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { useJob } from "../progress.js";
import { useAction } from "../requests.js";
import { go, link, presentQuery, setQuery } from "../routes.js";
import { Preview } from "./preview.js";

const SHOWN_CHANGES = 2;
// What a view's address holds of an edit that is being put together.
const NO_DRAFT = { add: null, subject: null, label: null, chosen: null, answer: null, at: null };

/** `run(edits)` shows what they would move, then makes the edited model and opens it. Show `dialog`. */
export function useEditing(model, view, item) {
  const [proposed, propose] = useState(null);
  const { run, busy, progress, error, retry, dismiss } = useJob(`edit of ${model.id}`, {
    async order(edits) {
      propose(null);
      const onlyMoves = edits.every(({ op }) => op === "assign");
      return { ...(await post(`${model.path}/edits`, { edits })), onlyMoves };
    },
    onSuccess({ id, onlyMoves }) {
      // Back, and the tabs, should not offer the finished edit again.
      setQuery(NO_DRAFT);
      const { layout, discovery } = presentQuery();
      if (onlyMoves) go("models", id, view.name, ...(item ? [item] : []), presentQuery());
      else go("models", id, ["review", "themes"].includes(view.name) ? view.name : "topics", { layout, discovery });
    },
    onFailure: ({ id }) => remove(`models/${id}`),
  });
  function dialog() {
    if (busy) return html`<${Dialog} key="progress" title="Making the edited model">${progress}<//>`;
    if (error) {
      return html`
        <${Dialog} key="failure" title="Nothing was changed" onClose=${dismiss}>
          <${Problem} error=${error} retry=${retry} /><button onClick=${dismiss}>Close</button>
        <//>`;
    }
    return proposed && html`<${Preview} model=${model} edits=${proposed} onApply=${() => run(proposed)} onClose=${() => propose(null)} />`;
  }
  // A model with no corpus has no documents to move.
  return { run: model.corpus_id ? propose : run, dialog: dialog() };
}

/** The topic that has a name of the user's, or else the largest, keeps its number. */
export const merging = (topics) => ({
  op: "merge",
  topics: topics.toSorted((a, b) => b.named - a.named || b.share - a.share).map(({ index }) => index),
});

/** The buttons for the edits that suit these topics. */
export function EditButtons({ model, topics }) {
  const button = (title, edits) => html`<button onClick=${() => model.edit(edits)}>${title}</button>`;
  if (!key.mayWrite()) return null;
  return html`
    ${topics.length > 1 && button("Merge", [merging(topics)])}
    ${
      model.corpus &&
      button(
        "Split in two",
        topics.map(({ index }) => ({ op: "split", topic: index })),
      )
    }
    ${
      topics.length < model.live.length &&
      button(
        "Remove",
        topics.map(({ index }) => ({ op: "remove", topic: index })),
      )
    }`;
}

/** What this model changed in its parent, and the way back. */
export function Changes({ model: { id, parent_id, changes }, view }) {
  const undoing = useAction(async () => {
    await post(`models/${id}/undo`, {});
    go("models", parent_id, view.name);
    announce("Undone: this is the model as it was before.", { title: "Redo", href: link("models", id, view.name) });
  });
  if (!parent_id || view.name === "history") return null;
  const more = changes.length - SHOWN_CHANGES;
  return html`
    <aside class="row apart changes" aria-label="The last change">
      <p class="grow">
        ${changes.slice(0, SHOWN_CHANGES).map(({ text }) => `${text} `)}
        ${more > 0 && html`<a href=${link("models", id, "history")}>${counted(more, "more change")}</a>`}
      </p>
      <${Problem} error=${undoing.error} />
      ${key.mayWrite() && html`<button onClick=${() => undoing.run()}>Undo</button>`}
    </aside>`;
}
