// Edits. Each gives a new model, so undoing one is going back to its parent.

import { key, post } from "../api.js";
import { Dialog } from "../dialog.js";
import { counted } from "../formats.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useMaking } from "../progress.js";
import { useAction } from "../requests.js";
import { go, link, setQuery, useQuery } from "../routes.js";

const SHOWN_CHANGES = 2;

/** `run(edits)` makes the edited model and opens it. `dialog` shows the progress, or why it failed. */
export function useEditing(model, view) {
  const { layout, discovery } = useQuery();
  const { run, busy, progress, error, retry, dismiss } = useMaking(async (make, edits) => {
    const id = await make("models", `${model.path}/edits`, { edits });
    // Back, and the tabs, should not offer the finished edit again.
    setQuery({ add: null, subject: null, label: null, chosen: null });
    go("models", id, ["review", "themes"].includes(view.name) ? view.name : "topics", { layout, discovery });
  });
  const failure = html`
    <${Dialog} key="failure" title="Nothing was changed" onClose=${dismiss}>
      <${Problem} error=${error} retry=${retry} /><button onClick=${dismiss}>Close</button>
    <//>`;
  return {
    run,
    dialog: busy
      ? html`<${Dialog} key="progress" title="Making the edited model">${progress}<//>`
      : error && failure,
  };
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
