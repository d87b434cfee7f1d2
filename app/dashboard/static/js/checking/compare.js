// Two models, figure by figure and topic by topic.

import { every, get } from "../api.js";
import { count, figure, finePercent, moment, nameOf, percent } from "../formats.js";
import { Choice } from "../forms.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { useQuery } from "../routes.js";
import { Table } from "../table.js";
import { TopicLink } from "../topics/name.js";

const FIGURES = [
  ["npmi", "Coherence (NPMI)", figure, "higher is better"],
  ["diversity", "Distinct top words", percent, "higher is better"],
  ["flagged_topics", "Topics with a warning", count, "fewer is better"],
  ["perplexity", "Perplexity", count, "lower is better, on the same corpus and stop words"],
];

export function Compare({ model }) {
  const { other: chosen = model.parent_id } = useQuery();
  const models = useLoaded(() => every("models"), []);
  return html`<${Loaded} from=${models}>${(all) => {
    const others = all.filter(({ id, status }) => id !== model.id && status === "succeeded");
    const other = others.find(({ id }) => id === chosen);
    const title = (each) =>
      `${nameOf(each)} · ${each.id === model.parent_id ? "the one before" : `${each.origin} ${moment(each.created_at)}`}`;
    const options = [
      ...(other ? [] : [["", "Choose a model…"]]),
      ...others.map((each) => [each.id, title(each)]),
    ];
    return (
      others.length > 0 &&
      html`
      <label class="inline"><h2>Compare with</h2><${Choice} name="other" value=${other?.id} options=${options} /></label>
      ${other && html`<${Comparison} key=${other.id} model=${model} other=${other} />`}`
    );
  }}<//>`;
}

function Comparison({ model, other }) {
  const load = () =>
    Promise.all([
      get(`${model.path}/compare/${other.id}`),
      other.corpus_id && get(`models/${other.id}/quality`),
    ]);
  return html`<${Loaded} from=${useLoaded(load, [])}>${([{ items, same_topics }, quality]) => {
    const figures = FIGURES.map(([name, title, format, reading]) => [
      html`${title} <span class="quiet">${reading}</span>`,
      format(quality?.[name]),
      format(model.quality?.[name]),
    ]);
    const pairs = items.toSorted((a, b) => a.same - b.same || a.shared - b.shared);
    return html`
      <${Table} name="Figures" head=${["", "The other", "This model"]} rows=${figures} />
      <section class="stack">
        <h3>${same_topics} of ${items.length} topics are the same in both</h3>
        <p class="quiet">
          Two topics are the same if the models give them mostly the same text. The greatest changes come first, and
          words that only one side has are underlined.
        </p>
        <ul class="panel rows pairs" aria-label="Matched topics">
          ${pairs.map(
            (pair) => html`
            <li>
              <${Side} title="The other" modelId=${other.id} topic=${pair.other_topic} beside=${pair.topic} />
              <${Side} title="This model" modelId=${model.id} topic=${pair.topic} beside=${pair.other_topic} />
              <${Match} ...${pair} />
            </li>`,
          )}
        </ul>
      </section>`;
  }}<//>`;
}

function Match({ topic, other_topic, same, shared }) {
  if (!topic || !other_topic) return html`<b>No match</b>`;
  const sharesWords = topic.words.some((word) => other_topic.words.includes(word));
  return html`
    <div>
      ${same && sharesWords ? "Same subject" : html`<b>${same ? "Same text, other words" : "Different"}</b>`}
      <p class="quiet">${percent(shared)} of the text is shared</p>
    </div>`;
}

const Side = ({ title, modelId, topic, beside }) => html`
  <div class="stack tight">
    <p class="kicker">${title}${topic ? ` · ${finePercent(topic.share)}` : " has none"}</p>
    ${
      topic &&
      html`
      <${TopicLink} modelId=${modelId} topic=${topic} />
      <p class="words">
        ${topic.words.map((word, at) => [at > 0 && ", ", beside?.words.includes(word) ? word : html`<u>${word}</u>`])}
      </p>`
    }
  </div>`;
