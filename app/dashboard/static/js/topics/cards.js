// The topics as cards.

import { FINDINGS } from "../checking/review.js";
import { MarkButtons } from "../editing/marks.js";
import { counted, percent } from "../formats.js";
import { Choice, Field } from "../forms.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { link, useQuery } from "../routes.js";
import { largestFirst, sizeOf, Terms, TopicLink, TopicTick, weightOf, whyNoTopic } from "./name.js";

const ORDERS = [
  ["", "Largest first", largestFirst],
  [
    "warnings",
    "Warnings first",
    (topics) => largestFirst(topics).sort((a, b) => b.findings.length - a.findings.length),
  ],
  ["number", "By number", (topics) => topics],
];
const CHANGES = {
  merged: "Just merged",
  split: "Just split",
  added: "Just added",
  returned: "Just returned",
};

export function Cards({ model }) {
  const { find = "", order } = useQuery();
  const wanted = find.trim().toLowerCase();
  const matches = ({ index, label, words, phrases }) =>
    `${index}` === wanted ||
    [label, ...words.map(({ word }) => word), ...phrases.map(({ phrase }) => phrase)].some((text) =>
      text.toLowerCase().includes(wanted),
    );
  const changeOf = ({ index }) =>
    CHANGES[model.changes.findLast(({ topics }) => topics.includes(index))?.kind];
  const [, , arrange] = ORDERS.find(([name]) => name === order) ?? ORDERS[0];
  const shown = arrange(model.live).filter(matches);
  // What an edit has just made is what the user wants to see.
  if (!order) shown.sort((a, b) => !!changeOf(b) - !!changeOf(a));
  const largest = Math.max(...model.live.map(weightOf));
  const flagged = shown.filter(({ findings }) => findings.length).length;
  return html`
    <div class="row">
      <${Field} name="find" type="search" aria-label="Find a topic" placeholder="Find a topic or a word" />
      <${Choice} name="order" aria-label="Order" value=${order} options=${ORDERS} />
      <p class="quiet" role="status">
        ${counted(shown.length, "topic")}${flagged > 0 && `, ${flagged} with a warning`}. Tick some to edit them.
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
            ${counted(model.noTopic, "document")} (${percent(model.noTopic / model.corpus.documents)}) that count towards
            none: ${whyNoTopic(model)}.
          </p>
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
    <${Terms} topic=${topic} />
    ${change && html`<p class="fresh">${change}</p>`}
    ${topic.findings.map(({ kind, message }) => html`<p class="flag" title=${message}>${FINDINGS[kind]}</p>`)}
    <footer class="stack tight">
      <span class="bar" style=${{ "--share": weightOf(topic) / largest }}></span>
      <div class="row apart">
        <span class="quiet">${sizeOf(topic)}</span>
        ${model.corpus && html`<${MarkButtons} model=${model} topic=${topic} />`}
      </div>
    </footer>
  </article>`;
