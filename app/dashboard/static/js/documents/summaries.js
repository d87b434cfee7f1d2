// Documents as rows: their text with what matched, their ratings, and their topics.

import { key } from "../api.js";
import { dateColumn } from "../corpora/roles.js";
import { cell, day, directionOf, percent, shortened } from "../formats.js";
import { Tick } from "../forms.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
import { link } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { Opinion, sideOf } from "../topics/opinions.js";
import { columnsOf } from "./columns.js";
import { isMovable, MoveDocuments } from "./moving.js";
import { shortReason } from "./no-topic.js";

const [SNIPPET_CHARACTERS, VALUE_CHARACTERS, SHOWN_RATINGS, SHOWN_TOPICS] = [200, 40, 2, 4];

/** Each row shows its ratings and the further `columns`. The topic that the `filters` name comes first. */
export function Summaries({ model, documents, filters = {}, columns, tickable }) {
  if (documents.length === 0) return html`<p class="panel">No document matches.</p>`;
  const row = (document) => html`
    <li key=${document.id}>
      <a href=${link("models", model.id, "documents", document.id, { mentions: filters.mentions, sentiment: filters.sentiment })}>
        <span class="quiet"><bdi>${document.id}</bdi><${Details} model=${model} document=${document} columns=${columns} /></span>
        <${Marked} model=${model} document=${document} />
      </a>
      <div class="leaf">
        <div class="said"><${Topics} model=${model} document=${document} first=${filters.mentions} /></div>
        ${
          isMovable(document) &&
          html`
          <${MoveDocuments} model=${model} ids=${[document.id]} filters=${filters} />
          ${tickable && key.mayWrite() && html`<${Tick} name="chosen" value=${document.id} aria-label=${`Choose document ${document.id}`} />`}`
        }
      </div>
    </li>`;
  return html`<ul class="panel rows documents">${documents.map(row)}</ul>`;
}

/** What follows a document's id: its date, its ratings and the further `columns`. */
export function Details({ model, document: { date, meta }, columns = [] }) {
  const ratings = columnsOf(model).filter(({ kind }) => kind === "rating");
  const shown = new Set([...ratings.slice(0, SHOWN_RATINGS).map(({ name }) => name), ...columns]);
  shown.delete(dateColumn(model.corpus));
  return html`
    ${date && ` · ${day(date)}`}
    ${[...shown]
      .filter((name) => (meta[name] ?? "") !== "")
      .map((name) => html` · <bdi>${name}</bdi>: <b><bdi>${shortened(cell(meta[name]), VALUE_CHARACTERS)}</bdi></b>`)}`;
}

/** The document's `excerpt`, if it was asked for, and otherwise its start. */
function Marked({ model, document: { excerpt, snippet, mentions } }) {
  const pieces = excerpt ?? [{ text: shortened(snippet, SNIPPET_CHARACTERS), topic: null }];
  // Where a document is one mention, the mark would cover every text.
  const isWhole = model.unit.value === "document" && mentions.length === 1;
  function piece({ text, match, topic, sentiment }) {
    const words = match ? html`<mark class="match">${readable(text)}</mark>` : readable(text);
    return topic === null || isWhole ? words : html`<mark class=${`mention ${sideOf(sentiment) ?? ""}`}>${words}</mark>`;
  }
  return html`<p class="excerpt" dir=${directionOf(snippet)}>${pieces.map(piece)}</p>`;
}

function Topics({ model, document, first }) {
  const { mentions, theta, snippet } = document;
  if (mentions.length === 0) return html`<i class="quiet">No topic: ${shortReason(document, snippet).toLowerCase()}</i>`;
  const groups = [...Map.groupBy(mentions, ({ topic }) => topic)].sort(
    ([a], [b]) => (`${b}` === first) - (`${a}` === first),
  );
  const line = ([topic, own]) => html`
    <div key=${topic}>
      <${TopicLink} modelId=${model.id} topic=${model.topics[topic]} />
      ${
        model.sentiment?.value
          ? [...new Set(own.map(({ sentiment }) => sideOf(sentiment)))].map((side) => side !== "neutral" && html`<${Opinion} side=${side} />`)
          : html`<span class="quiet">${percent(theta[topic])}</span>`
      }
    </div>`;
  return html`
    ${groups.slice(0, SHOWN_TOPICS).map(line)}
    ${groups.length > SHOWN_TOPICS && html`<span class="quiet">and ${groups.length - SHOWN_TOPICS} more</span>`}`;
}
