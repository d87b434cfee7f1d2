// Two models, figure by figure and topic by topic.

import { every, get } from "../api.js";
import { count, figure, finePercent, moment, percent } from "../formats.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { go } from "../routes.js";
import { Table } from "../table.js";
import { TopicLink } from "../topics/name.js";

const FIGURES = [
  ["npmi", "Coherence (NPMI)", figure, "Higher is better"],
  ["diversity", "Distinct top words", percent, "Higher is better"],
  ["flagged_topics", "Topics with a warning", count, "Fewer is better"],
  ["perplexity", "Perplexity", count, "Lower is better, if the corpus and the stop words are the same"],
];

export function Compare({ model, item }) {
  const models = useLoaded(() => every("models"), []);
  return html`<${Loaded} from=${models}>${(all) => {
    const others = all.filter(({ id, status }) => id !== model.id && status === "succeeded");
    const other = others.find(({ id }) => id === item);
    if (!others.length)
      return html`<p class="quiet">There is no other model yet. Make one under Improve.</p>`;
    return html`
      <${Warnings} of=${model.warnings} />
      <label class="inline">Compare with
        <select value=${other?.id ?? ""} onChange=${(event) => go("models", model.id, "compare", event.target.value)}>
          <option value="">Choose a model…</option>
          ${others.map(
            ({ id, name, created_at }) => html`
            <option value=${id}>${name ?? id} · ${moment(created_at)}</option>`,
          )}
        </select>
      </label>
      ${other && html`<${Comparison} key=${other.id} model=${model} other=${other} />`}`;
  }}<//>`;
}

function Comparison({ model, other }) {
  const load = () =>
    Promise.all([
      get(`${model.path}/compare/${other.id}`),
      other.corpus_id && get(`models/${other.id}/quality`),
    ]);
  const names = [other.name ?? other.id, `${model.name ?? model.id} (this model)`];
  return html`<${Loaded} from=${useLoaded(load, [])}>${([{ items, same_topics }, quality]) => {
    const figures = FIGURES.map(([name, title, format, reading]) => [
      title,
      format(quality?.[name]),
      format(model.quality?.[name]),
      html`<span class="quiet">${reading}</span>`,
    ]);
    const pairs = items.toReversed().map(({ topic, other_topic, distance, same }) => [
      html`<${Side} modelId=${other.id} topic=${other_topic} beside=${topic} />`,
      html`<${Side} modelId=${model.id} topic=${topic} beside=${other_topic} />`,
      distance === null
        ? "No match"
        : html`${same ? "Same subject" : html`<b>Different</b>`}
        <p class="quiet">distance ${distance.toFixed(2)}</p>`,
    ]);
    return html`
      <${Table} name="Figures" head=${["", ...names, ""]} rows=${figures} />
      <section class="stack pairs">
        <h2>${same_topics} of ${items.length} topics are the same in both</h2>
        <p class="quiet">The greatest changes come first. Words that only one side has are underlined.</p>
        <${Table} name="Matched topics" head=${[...names, "Match"]} rows=${pairs} />
      </section>`;
  }}<//>`;
}

const Side = ({ modelId, topic, beside }) =>
  topic &&
  html`
  <div class="stack tight">
    <div class="row">
      <${TopicLink} modelId=${modelId} topic=${topic} />
      <span class="quiet">${finePercent(topic.share)}</span>
    </div>
    <p class="words">
      ${topic.words.map((word, at) => [at > 0 && ", ", beside?.words.includes(word) ? word : html`<u>${word}</u>`])}
    </p>
  </div>`;
