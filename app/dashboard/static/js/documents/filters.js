// The search and the filters of documents.

import { useFields } from "../answers/fields.js";
import { Choice, Field } from "../forms.js";
import { html } from "../preact.js";
import { setQuery, useQuery } from "../routes.js";
import { topicOptions } from "../topics/name.js";

const MATCHING = [
  ["", "by meaning"],
  ["exact", "exactly"],
];
const SENTIMENTS = [
  ["", "Any opinion"],
  ["negative", "Complaints"],
  ["positive", "Praise"],
  ["neutral", "Neutral"],
];

/** The API's `filters` that the address asks for, and what the documents should be `like`, if anything. */
export function useFilters() {
  const { search = "", match, like, layout, topic, sentiment, meta, date_from, date_to } = useQuery();
  const text = search.trim() || null;
  // A map has no order, so there a search can only filter.
  const isExact = match === "exact" || layout === "map";
  // A topic's documents are those that mention it, as in every count.
  const about = topic === "none" ? { topic } : { mentions: topic };
  const filters = { ...about, sentiment, meta, date_from, date_to, contains: isExact ? text : null };
  if (layout !== "map" && like) return { filters, like: { document_id: like } };
  return { filters, like: text && !isExact ? { text } : null };
}

export function Filters({ model }) {
  const { topic, sentiment, meta, match, like, layout } = useQuery();
  const fields = useFields(model).data ?? [];
  const resets = { page: null };
  const topics = [["", "Any topic"], ["none", "No topic"], ...topicOptions(model.live)];
  const values = fields.flatMap(({ name, values }) => values?.map((value) => `${name}=${value}`) ?? []);
  const pairs = [...new Set([...values, ...(meta ? [meta] : [])])].map((pair) => [
    pair,
    pair.replace("=", ": "),
  ]);
  return html`
    <div class="row" role="search">
      <div class="row joined">
        <${Field} name="search" type="search" maxlength="200" aria-label="Search" placeholder="Search the documents"
          resets=${{ ...resets, like: null }} />
        ${layout !== "map" && html`<${Choice} name="match" aria-label="Match" value=${match} options=${MATCHING} resets=${resets} />`}
      </div>
      <${Choice} name="topic" class="short" aria-label="Topic" value=${topic} options=${topics} resets=${resets} />
      ${model.sentiment?.value && html`<${Choice} name="sentiment" aria-label="Sentiment" value=${sentiment} options=${SENTIMENTS} resets=${resets} />`}
      ${
        pairs.length > 0 &&
        html`
        <${Choice} name="meta" class="short" aria-label="Column's value" value=${meta} options=${[["", "Any value"], ...pairs]} resets=${resets} />`
      }
      ${
        model.corpus.read_as.date_column &&
        html`
        <label class="inline">From <${Field} name="date_from" type="date" max="9999-12-31" resets=${resets} /></label>
        <label class="inline">to <${Field} name="date_to" type="date" max="9999-12-31" resets=${resets} /></label>`
      }
      ${like && layout !== "map" && html`<button onClick=${() => setQuery({ like: null })}>Like document <bdi>${like}</bdi> ×</button>`}
    </div>`;
}
