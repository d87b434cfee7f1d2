// One topic: its words, warnings, best passages and trend.

import { finePercent } from "../formats.js";
import { MarkButtons } from "../improving/marks.js";
import { Loaded, Warnings } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link } from "../routes.js";
import { Label } from "./label.js";
import { TopicLink } from "./name.js";
import { Trend } from "./trends.js";

const [WORDS, PASSAGES] = [20, 4];

export function Topic({ model, topic }) {
  const path = `${model.path}/topics/${topic.index}`;
  const nearest = model.topics[model.quality?.topics[topic.index].nearest_topic];
  return html`
    <div class="stack loose tinted" style=${tint(hueOf(topic.index))}>
      <header class="stack tight">
        <div class="row apart">
          <${Label} model=${model} topic=${topic} />
          <${MarkButtons} model=${model} index=${topic.index} />
        </div>
        <p class="quiet">
          ${finePercent(topic.share)} of the text.
          ${nearest && html`${" Nearest to "}<${TopicLink} modelId=${model.id} topic=${nearest} />`}
        </p>
      </header>
      <${Warnings} of=${topic.findings.map(({ message }) => message)} />
      <div class="sided">
        <section class="panel stack"><h3>Words</h3><${Words} path=${path} /></section>
        ${
          model.corpus &&
          html`
          <div class="stack loose">
            <section class="panel stack"><h3>Best passages</h3><${Passages} model=${model} path=${path} /></section>
            ${
              model.corpus.read_as.date_column &&
              html`
              <section class="panel stack">
                <h3>Over time</h3>
                <${Trend} model=${model} topics=${[topic.index]} />
              </section>`
            }
          </div>`
        }
      </div>
    </div>`;
}

function Words({ path }) {
  return html`<${Loaded} from=${useAnswer(path, { words: WORDS })}>${({ words }) => {
    const heaviest = Math.max(...words.map(({ weight }) => weight));
    const row = ({ word, weight }) => html`
      <li>
        <bdi>${word}</bdi>
        <span class="bar" style=${{ "--share": weight / heaviest }}></span>
        <span class="quiet">${finePercent(weight)}</span>
      </li>`;
    return html`<ol class="weights">${words.map(row)}</ol>`;
  }}<//>`;
}

function Passages({ model, path }) {
  const passages = useAnswer(`${path}/passages`, { limit: PASSAGES });
  const quote = ({ text, start, document_id }) => html`
    <blockquote>
      <p dir="auto">${start > 0 && "…"}${text}…</p>
      <a href=${link("models", model.id, "documents", document_id)}>Open document ${document_id}</a>
    </blockquote>`;
  const none = html`<p class="quiet">No passage belongs to this topic.</p>`;
  return html`<${Loaded} from=${passages}>${({ items }) => (items.length ? items.map(quote) : none)}<//>`;
}
