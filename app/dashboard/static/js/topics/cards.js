// The topics as cards.

import { key } from "../api.js";
import { FINDINGS } from "../checking/review.js";
import { NoTopicCounts } from "../documents/no-topic.js";
import { MarkButtons } from "../editing/marks.js";
import { counted, finePercent, percent } from "../formats.js";
import { Choice, Field } from "../forms.js";
import { Loaded } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { link, useQuery } from "../routes.js";
import { Description, largestFirst, sizeOf, Terms, TopicLink, TopicTick } from "./name.js";
import { hasOpinions, Opinions, useOpinions } from "./opinions.js";

const ORDERS = [
  ["", "Largest first", largestFirst],
  [
    "warnings",
    "Warnings first",
    (topics) => largestFirst(topics).sort((a, b) => b.findings.length - a.findings.length),
  ],
  ["number", "By number", (topics) => topics],
];
const mostFirst = (side) => (topics) => largestFirst(topics).sort((a, b) => b.opinions[side] - a.opinions[side]);
const ORDERS_BY_OPINION = [
  ["negative", "Most complaints first", mostFirst("negative")],
  ["positive", "Most praise first", mostFirst("positive")],
];
const CHANGES = {
  merged: "Just merged",
  split: "Just split",
  added: "Just added",
  returned: "Just returned",
};

export const Cards = ({ model }) => html`
  <${Loaded} from=${useOpinions(model)}>${(opinions) => html`
    <${Grid} model=${model} topics=${model.live.map((topic) => ({ ...topic, opinions: opinions[topic.index] }))} />`}
  <//>`;

function Grid({ model, topics }) {
  const { find = "", order } = useQuery();
  const wanted = find.trim().toLowerCase();
  const matches = ({ index, label, words, phrases }) =>
    `${index}` === wanted ||
    [label, ...words.map(({ word }) => word), ...phrases.map(({ phrase }) => phrase)].some((text) =>
      text.toLowerCase().includes(wanted),
    );
  const changeOf = ({ index }) =>
    CHANGES[model.changes.findLast(({ topics }) => topics.includes(index))?.kind];
  const orders = hasOpinions(model) ? ORDERS.toSpliced(1, 0, ...ORDERS_BY_OPINION) : ORDERS;
  const [, , arrange] = orders.find(([name]) => name === order) ?? orders[0];
  const shown = arrange(topics).filter(matches);
  // What an edit has just made is what the user wants to see.
  if (!order) shown.sort((a, b) => !!changeOf(b) - !!changeOf(a));
  const largest = Math.max(...topics.map(({ size }) => size)) || 1;
  const flagged = shown.filter(({ findings }) => findings.length).length;
  return html`
    <div class="row">
      <${Field} name="find" type="search" aria-label="Find a topic" placeholder="Find a topic or a word" />
      <${Choice} name="order" aria-label="Order" value=${order} options=${orders} />
      <p class="quiet" role="status">
        ${counted(shown.length, "topic")}${flagged > 0 && `, ${flagged} with a warning`}.${key.mayWrite() && " Tick some to edit them."}
      </p>
    </div>
    <div class="cards">
      ${shown.map((topic) => html`<${Card} key=${topic.index} model=${model} topic=${topic} largest=${largest} change=${changeOf(topic)} />`)}
      ${
        model.noTopic > 0 &&
        !wanted &&
        html`
        <section class="panel card leftover">
          <h3><a href=${link("models", model.id, "documents", { topic: "none" })}>No topic</a></h3>
          <p class="quiet">
            ${counted(model.noTopic, "document")} (${percent(model.noTopic / model.corpus.documents)}) count towards none:
          </p>
          <p class="quiet"><${NoTopicCounts} model=${model} />.</p>
        </section>`
      }
    </div>`;
}

const Card = ({ model, topic, largest, change }) => html`
  <article class="panel card tinted" style=${tint(hueOf(topic.index))}>
    <header>
      <h3><${TopicLink} modelId=${model.id} topic=${topic} /></h3>
      <${TopicTick} topic=${topic} />
    </header>
    <${Description} topic=${topic} />
    <${Terms} topic=${topic} />
    ${change && html`<p class="fresh">${change}</p>`}
    ${topic.findings.map(({ kind, message }) => html`<p class="flag" title=${message}>${FINDINGS[kind]}</p>`)}
    <footer class="stack tight">
      ${topic.opinions && html`<${Opinions} model=${model} counts=${topic.opinions} />`}
      <div class="row">
        <span class="bar grow" style=${{ "--share": topic.size / largest }}></span>
        ${topic.size_of === "documents" && html`<span class="quiet" title="Of all documents">${finePercent(topic.size)}</span>`}
      </div>
      <div class="row apart">
        <span class="quiet">${sizeOf(topic)}</span>
        ${model.corpus && html`<${MarkButtons} model=${model} topic=${topic} />`}
      </div>
    </footer>
  </article>`;
