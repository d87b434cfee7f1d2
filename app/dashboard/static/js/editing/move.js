import { key } from "../api.js";
import { counted } from "../formats.js";
import { html, useState } from "../preact.js";
import { TopicSearch } from "./topic-search.js";

/**
 * A button that moves the documents with these `ids` to another topic, or only one `mention` of a document.
 * That has the document's whole `text`, and its `start` and `end` in it as JavaScript counts.
 */
export function Move({ model, ids, mention, children = "Move", ...properties }) {
  const [open, setOpen] = useState(false);
  if (!key.mayWrite()) return null;
  const what = mention ? "this mention" : ids.length > 1 ? counted(ids.length, "document") : `document ${ids[0]}`;
  function move(topic) {
    const moved = mention ? { mentions: [placeOf(ids[0], mention)] } : { document_ids: ids };
    model.edit([{ op: "assign", topic, ...moved }]);
  }
  return html`
    <button class="plain" title=${`Move ${what} to another topic`} onClick=${() => setOpen(true)} ...${properties}>${children}</button>
    ${open && html`<${TopicSearch} title=${`Move ${what} to`} topics=${model.live} onPick=${move} onClose=${() => setOpen(false)} />`}`;
}

function placeOf(document_id, { text, start, end }) {
  const codePoints = (offset) => [...text.slice(0, offset)].length;
  return { document_id, start: codePoints(start), end: codePoints(end) };
}
