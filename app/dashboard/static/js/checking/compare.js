// Two models, figure by figure and topic by topic.

import { every, get } from "../api.js";
import { count, counted, figure, moment, nameOf, percent, shortened, toldApart } from "../formats.js";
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
    const options = [
      ...(other ? [] : [["", "Choose a model…"]]),
      ...toldApart(others.map((each) => [each.id, titleBeside(model, each)])),
    ];
    return (
      others.length > 0 &&
      html`
      <label class="inline"><h2>Compare with</h2><${Choice} name="other" class="long" value=${other?.id} options=${options} /></label>
      ${other && html`<${Comparison} key=${other.id} model=${model} other=${other} />`}`
    );
  }}<//>`;
}

/** Versions of one model have one name, so each is told by what it changed. */
function titleBeside(model, { id, name, parent_id, origin, changes, options, created_at }) {
  const relation = id === model.parent_id ? "The one before" : parent_id === model.id ? "One made from this" : null;
  const made = changes.length ? shortened(changes.map(({ text }) => text).join(" "), 70) : `${origin} with ${counted(options.topics, "topic")}`;
  return [relation ?? nameOf({ id, name }), made, moment(created_at)].join(" · ");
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
    const [same, changed] = [true, false].map((side) => items.filter((pair) => pair.same === side));
    const alone = (side) => changed.map((pair) => pair[side]).filter(Boolean);
    return html`
      <${Table} name="Figures" head=${["", "The other", "This model"]} rows=${figures} />
      <section class="stack">
        <h3>${same_topics} of ${counted(model.live.length, "topic")} are the same in both</h3>
        <p class="quiet">
          Two topics are the same if the models give them mostly the same text.
          ${same.length > 0 && " Words that only one of a pair has are underlined."}
        </p>
        ${
          changed.length > 0 &&
          html`
          <div class="halves">
            <${Unmatched} title="Only in the other" modelId=${other.id} topics=${alone("other_topic")} />
            <${Unmatched} title="Only in this model" modelId=${model.id} topics=${alone("topic")} />
          </div>`
        }
        ${
          same.length > 0 &&
          html`
          <ul class="panel rows pairs" aria-label="Matched topics">
            ${same
              .toSorted((a, b) => a.shared - b.shared)
              .map(
                (pair) => html`
              <li>
                <${Side} title="The other" modelId=${other.id} topic=${pair.other_topic} beside=${pair.topic} />
                <${Side} title="This model" modelId=${model.id} topic=${pair.topic} beside=${pair.other_topic} />
                <${Match} ...${pair} />
              </li>`,
              )}
          </ul>`
        }
      </section>`;
  }}<//>`;
}

const Unmatched = ({ title, modelId, topics }) => html`
  <section class="panel stack" aria-label=${title}>
    <h3>${title}</h3>
    ${topics.map((topic) => html`<${Side} modelId=${modelId} topic=${topic} beside=${topic} />`)}
    ${topics.length === 0 && html`<p class="quiet">None.</p>`}
  </section>`;

function Match({ topic, other_topic, shared }) {
  const sharesWords = topic.words.some((word) => other_topic.words.includes(word));
  return html`
    <div>
      ${sharesWords ? "Same subject" : html`<b>Same text, other words</b>`}
      <p class="quiet">${percent(shared)} of the text is shared</p>
    </div>`;
}

const Side = ({ title, modelId, topic, beside }) => html`
  <div class="stack tight">
    ${title && html`<p class="kicker">${title}</p>`}
    <${TopicLink} modelId=${modelId} topic=${topic} />
    <p class="words">
      ${topic.words.map((word, at) => [at > 0 && ", ", beside.words.includes(word) ? word : html`<u>${word}</u>`])}
    </p>
  </div>`;
