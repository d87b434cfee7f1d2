// Moving documents from a list or a page. Where a topic's mentions are marked, those are what moves.

import { get } from "../api.js";
import { Move } from "../editing/move.js";
import { html } from "../preact.js";
import { sideOf } from "../topics/opinions.js";

/** Whether a mention is one that the filters `mentions` and `sentiment` ask for. */
export const isAskedFor = ({ topic, sentiment }, filters) =>
  (!filters.mentions || topic === +filters.mentions) && (!filters.sentiment || sideOf(sentiment) === filters.sentiment);

/** The service gives no topic to an empty text, or to one that declines to answer. */
export const isMovable = ({ no_topic_reason, text, snippet }) =>
  no_topic_reason !== "no_answer" && (no_topic_reason === null || !!(text ?? snippet).trim());

export function MoveDocuments({ model, ids, filters, ...properties }) {
  async function markedIn(id) {
    const { mentions } = await get(`${model.path}/documents/`, { id, top: 1, layout: "columns" });
    return mentions.filter((each) => isAskedFor(each, filters)).map(({ start, end }) => ({ document_id: id, start, end }));
  }
  const areMarked = model.unit.value === "clause" && !!filters.mentions;
  const findMentions = areMarked ? async () => (await Promise.all(ids.map(markedIn))).flat() : null;
  return html`<${Move} model=${model} ids=${ids} findMentions=${findMentions} ...${properties} />`;
}
