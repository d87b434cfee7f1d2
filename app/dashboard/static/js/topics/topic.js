// One topic: its words, warnings, best passages and trend, and its edits.

import { Timeline } from "../answers/trends.js";
import { key } from "../api.js";
import { FixButton } from "../checking/review.js";
import { EditButtons, merging } from "../editing/edits.js";
import { MarkButtons } from "../editing/marks.js";
import { Excerpt } from "../excerpt.js";
import { counted, finePercent } from "../formats.js";
import { Loaded } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { Renamable } from "../renaming.js";
import { useAnswer } from "../requests.js";
import { link } from "../routes.js";
import { Badge, Description, sizeOf, TopicLink } from "./name.js";
import { hasOpinions, useOpinions } from "./opinions.js";
import { TopicPicker } from "./picker.js";

const [WORDS, PASSAGES] = [20, 4];

export function Topic({ model, topic }) {
  const path = `${model.path}/topics/${topic.index}`;
  if (topic.retired) {
    return html`
      <p class="panel">
        Topic ${topic.index} is retired: it was merged or removed, or its subject has gone.${" "}
        <a href=${link("models", model.id, "history")}>See the history</a>
      </p>`;
  }
  return html`
    <div class="stack loose tinted" style=${tint(hueOf(topic.index))}>
      <${Header} model=${model} topic=${topic} />
      ${topic.findings.map(
        (finding) => html`
        <div class="notice row apart"><p class="grow">${finding.message}</p><${FixButton} model=${model} finding=${finding} /></div>`,
      )}
      <div class="sided">
        ${
          model.corpus &&
          html`
          <div class="stack loose">
            <${hasOpinions(model) ? Sides : BestPassages} model=${model} topic=${topic} />
            ${
              model.corpus.read_as.date_column &&
              html`
              <section class="panel stack">
                <h3>Over time</h3>
                <${Trend} model=${model} topic=${topic} />
              </section>`
            }
          </div>`
        }
        <section class="panel stack"><${Words} path=${path} /></section>
      </div>
    </div>`;
}

function Header({ model, topic }) {
  const nearest = model.topics[model.quality?.topics[topic.index].nearest_topic];
  const documents = link("models", model.id, "documents", { mentions: topic.index });
  return html`
    <header class="stack">
      <div class="row apart">
        <${Renamable} what="topic" name=${topic.label} placeholder="Empty for the automatic label"
          save=${(label) => model.changeTopic(topic.index, { label })}>
          <h2 class="topic large"><${Badge} index=${topic.index} /> <bdi>${topic.label}</bdi></h2>
        <//>
        ${model.corpus && html`<${MarkButtons} model=${model} topic=${topic} />`}
      </div>
      <${Description} topic=${topic} />
      <p class="quiet">
        ${model.corpus && topic.size_of === "documents" && html`<a href=${documents}>Its ${sizeOf(topic)}</a> · `}
        ${finePercent(topic.size)} of all ${topic.size_of}
        ${nearest && html` · nearest to <${TopicLink} modelId=${model.id} topic=${nearest} />`}
      </p>
      <div class="row" hidden=${!key.mayWrite()}>
        <${EditButtons} model=${model} topics=${[topic]} />
        <${TopicPicker} prompt="Merge with" action="Merge" topics=${model.live.filter((other) => other !== topic)}
          onPick=${(index) => model.edit([merging([topic, model.topics[index]])])} />
      </div>
    </header>`;
}

function Words({ path }) {
  return html`<${Loaded} from=${useAnswer(path, { words: WORDS })}>${({ words, phrases }) => {
    const heaviest = Math.max(...[...words, ...phrases].map(({ weight }) => weight));
    const row = ({ word, phrase, weight }) => html`
      <li>
        <bdi>${word ?? phrase}</bdi>
        <span class="bar" style=${{ "--share": weight / heaviest }}></span>
        <span class="quiet">${finePercent(weight)}</span>
      </li>`;
    return html`
      ${phrases.length > 0 && html`<h3>Phrases</h3><ol class="weights">${phrases.map(row)}</ol>`}
      <h3>Words</h3><ol class="weights">${words.map(row)}</ol>`;
  }}<//>`;
}

/** The clearest complaints and praise, with the way to all of them. If there are none, what is said. */
function Sides({ model, topic }) {
  const side = (sentiment, title, documents) => html`
    <section class=${`panel stack side ${sentiment}`} aria-label=${title}>
      <div class="row apart baseline">
        <h3>${title}</h3>
        <a href=${link("models", model.id, "documents", { mentions: topic.index, sentiment })}>${counted(documents, "document")}</a>
      </div>
      <${Passages} model=${model} topic=${topic} sentiment=${sentiment} />
    </section>`;
  return html`<${Loaded} from=${useOpinions(model)}>${({ [topic.index]: { negative, positive } }) =>
    negative + positive > 0
      ? html`<div class="sides">${negative > 0 && side("negative", "Complaints", negative)}${positive > 0 && side("positive", "Praise", positive)}</div>`
      : html`<${BestPassages} model=${model} topic=${topic} />`}<//>`;
}

const BestPassages = ({ model, topic }) =>
  html`<section class="panel stack"><h3>Best passages</h3><${Passages} model=${model} topic=${topic} /></section>`;

function Passages({ model, topic, sentiment }) {
  const passages = useAnswer(`${model.path}/topics/${topic.index}/passages`, { limit: PASSAGES, offsets: "utf16", sentiment });
  const quote = ({ text, start, end, document_id }) => html`
    <blockquote>
      <${Excerpt} text=${text} />
      <a href=${link("models", model.id, "documents", document_id, { start, end })}>Open document <bdi>${document_id}</bdi></a>
    </blockquote>`;
  const none = html`<p class="quiet">No passage belongs to this topic.</p>`;
  return html`<${Loaded} from=${passages}>${({ items }) => (items.length ? items.map(quote) : none)}<//>`;
}

const Trend = ({ model, topic }) => html`
  <${Loaded} from=${useAnswer(`${model.path}/trends`)}>${(trends) => html`<${Timeline} model=${model} topics=${[topic]} trends=${trends} />`}<//>`;
