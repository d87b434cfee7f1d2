// Whether the model is right: the verdict, each finding with its fix, and the documents that fit no topic.

import { key } from "../api.js";
import { NoTopicCounts } from "../documents/no-topic.js";
import { Summaries } from "../documents/summaries.js";
import { Retraining } from "../editing/retraining.js";
import { counted, percent } from "../formats.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link } from "../routes.js";
import { largestFirst, Terms, TopicLink } from "../topics/name.js";

const EXAMPLES = 4;
const LEVELS = { good: "Good", fair: "Fair", poor: "Poor" };
const FIXES = { merge: "Merge them", split: "Split it", remove: "Remove it" };
export const FINDINGS = {
  dead: "Unused",
  duplicate: "Repeats another topic",
  background: "Background words",
  mixed: "Mixes two subjects",
  incoherent: "No clear subject",
  language: "A language, not a subject",
};

export function Review({ model }) {
  const flagged = largestFirst(model.live).filter(({ findings }) => findings.length);
  return html`
    <${Verdict} model=${model} />
    <${Warnings} of=${notesOf(model)} />
    <section class="stack">
      <h2>${flagged.length ? `${counted(flagged.length, "topic")} to look at` : "No topic has a warning"}</h2>
      ${
        flagged.length > 0 &&
        html`
        <ul class="panel rows findings">${flagged.map((topic) => html`<${Flagged} model=${model} topic=${topic} />`)}</ul>`
      }
    </section>
    ${model.noTopic > 0 && html`<${Unfit} model=${model} />`}
    ${key.mayWrite() && html`<${Retraining} model=${model} />`}`;
}

/** The model's warnings, but for the one that repeats its verdict. */
export const notesOf = ({ warnings, verdict }) =>
  warnings.filter((warning) => !verdict || !warning.includes(verdict.summary));

export const Verdict = ({ model: { verdict }, children }) =>
  verdict &&
  html`
  <section class=${`verdict ${verdict.level}`} aria-label="Verdict">
    <b class="level">${LEVELS[verdict.level]}</b>
    <p>${verdict.summary} <b>${verdict.next_step}</b> ${children}</p>
  </section>`;

export const FixButton = ({ model, finding: { edit } }) =>
  edit && key.mayWrite() && html`<button onClick=${() => model.edit([edit])}>${FIXES[edit.op]}</button>`;

function Flagged({ model, topic }) {
  const [finding] = topic.findings;
  const side = (topic) =>
    html`<p><b><${TopicLink} modelId=${model.id} topic=${topic} /></b></p><${Terms} topic=${topic} />`;
  return html`
    <li>
      <div class="stack tight">
        ${side(topic)}
        <p class="flag">${finding.message}</p>
        ${finding.other_topic !== null && side(model.topics[finding.other_topic])}
      </div>
      <${FixButton} model=${model} finding=${finding} />
    </li>`;
}

function Unfit({ model }) {
  // Unlike a non-answer, such a text may show what the model lacks.
  const no_topic_reason = model.noTopicReasons.unlike_every_topic > 0 ? "unlike_every_topic" : null;
  const examples = useAnswer(`${model.path}/documents`, { topic: "none", no_topic_reason, limit: EXAMPLES });
  return html`
    <section class="stack">
      <div class="row baseline">
        <h2 class="grow">No topic fits ${counted(model.noTopic, "document")} (${percent(model.noTopic / model.corpus.documents)})</h2>
        <a href=${link("models", model.id, "documents", { topic: "none" })}>Read them all</a>
        <a href=${link("models", model.id, "themes")}>Look for themes among them</a>
      </div>
      <p class="quiet"><${NoTopicCounts} model=${model} />.</p>
      <${Loaded} from=${examples}>${({ items }) => html`<${Summaries} model=${model} documents=${items} />`}<//>
    </section>`;
}
