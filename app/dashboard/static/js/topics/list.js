// All topics as cards.

import { counted, finePercent } from "../formats.js";
import { MarkButtons } from "../improving/marks.js";
import { Warnings } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html, useState } from "../preact.js";
import { link } from "../routes.js";
import { largestFirst, TopicLink } from "./name.js";
import { Topic } from "./topic.js";

const ORDERS = {
  "Largest first": largestFirst,
  "Warnings first": (topics) => largestFirst(topics).sort((a, b) => b.findings.length - a.findings.length),
  "By number": (topics) => topics,
};
const FINDINGS = {
  dead: "Unused",
  duplicate: "Repeats another topic",
  background: "Background words",
  mixed: "Mixes two subjects",
  incoherent: "No clear subject",
};

export function Topics({ model, item }) {
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState(Object.keys(ORDERS)[0]);
  const opened = model.topics[Number.parseInt(item)];
  if (opened) return html`<${Topic} key=${item} model=${model} topic=${opened} />`;

  const wanted = search.trim().toLowerCase();
  const matches = ({ index, label, words }) =>
    `${index}` === wanted ||
    [label, ...words.map(({ word }) => word)].some((text) => text.toLowerCase().includes(wanted));
  const shown = ORDERS[order](model.topics).filter(matches);
  const largest = Math.max(...model.topics.map(({ share }) => share));
  const flagged = shown.filter(({ findings }) => findings.length).length;
  const marked = Object.keys(model.marks).length;
  return html`
    <${Warnings} of=${model.warnings} />
    <div class="row">
      <input type="search" aria-label="Find a topic" placeholder="Find a topic or a word" value=${search}
        onInput=${(event) => setSearch(event.target.value)} />
      <select aria-label="Order" value=${order} onChange=${(event) => setOrder(event.target.value)}>
        ${Object.keys(ORDERS).map((name) => html`<option value=${name}>${name}</option>`)}
      </select>
      <p class="quiet grow" role="status">
        ${counted(shown.length, "topic")}${flagged > 0 && `, ${flagged} with a warning`}
      </p>
      ${
        marked > 0 &&
        html`
        <a href=${link("models", model.id, "improve")}>Retrain with ${counted(marked, "mark")} →</a>`
      }
    </div>
    <div class="cards">
      ${shown.map((topic) => html`<${Card} key=${topic.index} model=${model} topic=${topic} largest=${largest} />`)}
    </div>`;
}

const Card = ({ model, topic, largest }) => html`
  <article class="panel card tinted" style=${tint(hueOf(topic.index))}>
    <h3><${TopicLink} modelId=${model.id} topic=${topic} /></h3>
    <p class="words" dir="auto">${topic.words.map(({ word }) => word).join(", ")}</p>
    ${topic.findings.map(({ kind, message }) => html`<p class="flag" title=${message}>${FINDINGS[kind]}</p>`)}
    <footer class="row">
      <span class="bar grow" style=${{ "--share": topic.share / largest }}></span>
      <span class="quiet">${finePercent(topic.share)}</span>
      <${MarkButtons} model=${model} index=${topic.index} />
    </footer>
  </article>`;
