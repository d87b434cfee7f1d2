import { key } from "../api.js";
import { counted } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { useAction } from "../requests.js";
import { TopicSearch } from "./topic-search.js";

/**
 * A button that moves the documents with these `ids` to another topic. With `findMentions`, it moves only those
 * that the function gives, each with its `document_id`, and its `start` and `end` in code points.
 */
export function Move({ model, ids, findMentions, children = "Move", ...properties }) {
  const [open, setOpen] = useState(false);
  const moving = useAction(async (topic) => {
    const mentions = (await findMentions?.()) ?? [];
    model.edit([{ op: "assign", topic, ...(mentions.length ? { mentions } : { document_ids: ids }) }]);
  });
  if (!key.mayWrite()) return null;
  const documents = ids.length > 1 ? counted(ids.length, "document") : `document ${ids[0]}`;
  const what = findMentions ? `${ids.length > 1 ? "the marked parts" : "this part"} of ${documents}` : documents;
  return html`
    <button class="plain" title=${`Move ${what} to another topic`} onClick=${() => setOpen(true)} ...${properties}>${children}</button>
    <${Problem} ...${moving} />
    ${open && html`<${TopicSearch} title=${`Move ${what} to`} topics=${model.live} onPick=${moving.run} onClose=${() => setOpen(false)} />`}`;
}
