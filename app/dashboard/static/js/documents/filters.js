// The search and the filters of documents. The address holds the filters under the API's own names.

import { Choice, Field } from "../forms.js";
import { html } from "../preact.js";
import { setQuery, useQuery, useQueryList } from "../routes.js";
import { largestFirst, topicOptions } from "../topics/name.js";
import { ColumnChoice, ColumnFilters } from "./columns.js";
import { DateRange } from "./dates.js";
import { REASONS } from "./no-topic.js";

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
const QUOTED = /["“„«]([^"“”„«»]*)["”“»]/;
const RESETS = { page: null };

/** The API's `filters` that the address asks for, and what the documents should be `like`, if anything. */
export function useFilters() {
  const { search = "", match, like, topic, mentions, no_topic_reason, sentiment, date_from, date_to } = useQuery();
  // The addresses of release 0.2.0 have `topic=3` for a topic's documents.
  const about = topic === "none" ? { topic } : { mentions: mentions ?? topic };
  const { exact, loose } = readSearch(search, match === "exact");
  const meta = useQueryList("meta");
  const filters = { ...about, no_topic_reason, sentiment, meta, date_from, date_to, contains: exact };
  return { filters, like: like ? { document_id: like } : loose ? { text: loose } : null };
}

/** What stands in quotation marks must be there as typed. So must each other stretch, if the search `isExact`. */
function readSearch(search, isExact) {
  const stretches = search.split(QUOTED).map((stretch) => stretch.trim());
  const exact = stretches.filter((stretch, at) => stretch && (isExact || at % 2));
  const isLoose = !isExact && stretches.some((stretch, at) => stretch && at % 2 === 0);
  return { exact, loose: isLoose ? stretches.join(" ").trim() : null };
}

export function Filters({ model, filters }) {
  const { match, like } = useQuery();
  return html`
    <div class="row filters" role="search">
      <div class="row joined">
        <${Field} name="search" type="search" maxlength="200" aria-label="Search" placeholder="Search the documents"
          resets=${{ ...RESETS, like: null }} />
        <${Choice} name="match" aria-label="Match" value=${match} options=${MATCHING} resets=${RESETS} />
      </div>
      <${TopicChoice} model=${model} filters=${filters} />
      ${
        model.sentiment?.value &&
        html`
        <${Choice} name="sentiment" aria-label="Sentiment" value=${filters.sentiment} options=${SENTIMENTS} resets=${RESETS} />`
      }
      <${ColumnChoice} model=${model} />
      ${model.corpus.read_as.date_column && html`<${DateRange} resets=${RESETS} />`}
      ${like && html`<button class="chip" onClick=${() => setQuery({ like: null })}>Like document <bdi>${like}</bdi> ×</button>`}
    </div>
    <${ColumnFilters} model=${model} />`;
}

/** One choice for three filters: a topic's number, `none`, or a reason for none. */
function TopicChoice({ model, filters: { mentions, topic, no_topic_reason } }) {
  const chosen = no_topic_reason ?? topic ?? mentions ?? "";
  const reasons = Object.entries(REASONS)
    .filter(([reason]) => model.noTopicReasons[reason] > 0 || reason === chosen)
    .map(([reason, [title]]) => [reason, `No topic: ${title.toLowerCase()}`]);
  const options = [["", "Any topic"], ["none", "No topic"], ...reasons, ...topicOptions(largestFirst(model.live))];
  function choose({ target: { value } }) {
    const name = value === "none" ? "topic" : value in REASONS ? "no_topic_reason" : "mentions";
    // A document with no topic has no mention, and so no opinion.
    const opinion = name === "mentions" ? {} : { sentiment: null };
    setQuery({ ...RESETS, ...opinion, topic: null, mentions: null, no_topic_reason: null, [name]: value || null });
  }
  return html`<${Choice} name="topic" class="short" aria-label="Topic" value=${chosen} options=${options} onChange=${choose} />`;
}
