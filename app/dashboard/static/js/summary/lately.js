// The alerts of the latest period, and the topics that rise or fall steadily.

import { movingMost } from "../answers/trends.js";
import { counted, decimal, figure, finePercent } from "../formats.js";
import { Choice } from "../forms.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, useQuery } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { daysOf, spanOf } from "./periods.js";
import { hasSubject } from "./rankings.js";

const PERIODS = ["day", "week", "month", "quarter", "year"];
const SHOWN_TRENDS = 4;

/** As of the last of the `dates`. The period starts as that of the trends, but no shorter than a week. */
export function Lately({ model, dates }) {
  const { period: asked } = useQuery();
  const trends = useAnswer(`${model.path}/trends`, dates);
  return html`
    <section class="panel stack tight" aria-label="What changed lately">
      <${Loaded} from=${trends}>${({ period: fitting, middle, topics }) => {
        const period = PERIODS.includes(asked) ? asked : ({ day: "week", decade: "year" }[fitting] ?? fitting);
        return html`
          <div class="row apart">
            <h2>What changed lately</h2>
            <${Choice} name="period" aria-label="Period" value=${period} options=${PERIODS.map((name) => [name, `The latest ${name}`])} />
          </div>
          <${Alerts} model=${model} query=${{ period, date_to: dates.date_to }} />
          <${Steady} model=${model} dates=${dates} middle=${middle} trends=${topics} />`;
      }}<//>
    </section>`;
}

function Alerts({ model, query }) {
  return html`<${Loaded} from=${useAnswer(`${model.path}/alerts`, query)}>${(answer) => {
    const { period, start, documents, earlier_periods, items } = answer;
    if (!start) return html`<p>No document has such a date.</p>`;
    const listing = (filters) => link("models", model.id, "documents", { ...daysOf(answer, query), ...filters });
    return html`
      <p class="quiet">
        ${spanOf(answer)}: <a href=${listing()}>${counted(documents, "document")}</a>${earlier_periods > 0 && `, against ${counted(earlier_periods, `earlier ${period}`)}`}.
      </p>
      ${items.length === 0 && html`<p>${earlier_periods ? "Nothing in it stands out by more than chance." : `There is no earlier ${period} to compare with.`}</p>`}
      ${items.length > 0 && html`<ul class="stack">${items.map((alert) => html`<${Alert} model=${model} listing=${listing} ...${alert} />`)}</ul>`}`;
  }}<//>`;
}

function Alert({ model, listing, kind, topic, field, direction, documents, value, expected }) {
  const name = topic !== null && html`<${TopicLink} modelId=${model.id} topic=${model.topics[topic]} />`;
  const more = direction === "rising" ? "More" : "Fewer";
  const [what, filters] = {
    mentions: [html`${more} mentions of ${name}`, { mentions: topic }],
    complaints: [html`${more} complaints about ${name}`, { mentions: topic, sentiment: "negative" }],
    rating: [html`A ${direction === "rising" ? "higher" : "lower"} mean <bdi>${field}</bdi>`, { sort: field }],
    no_topic: [html`${more} documents that fit no topic`, { topic: "none" }],
  }[kind];
  const [found, usual] = kind === "rating" ? [`${decimal(value)} in ${counted(documents, "document")}`, decimal(expected)] : [counted(documents, "document"), figure(expected)];
  return html`
    <li>
      <p><span aria-hidden="true">${direction === "rising" ? "▲" : "▼"}</span> ${what}</p>
      <p class="quiet">
        <a href=${listing(filters)}>${found}</a>, where ${usual} would be usual.${" "}
        ${kind === "no_topic" && html`<a href=${link("models", model.id, "themes")}>Look for new themes</a>`}
      </p>
    </li>`;
}

function Steady({ model, dates, middle, trends }) {
  const moving = movingMost(trends).filter(({ index }) => hasSubject(model.topics[index]));
  if (moving.length === 0) return null;
  const row = ({ index, direction, earlier, later }) => html`
    <li class="leaf">
      <${TopicLink} modelId=${model.id} topic=${model.topics[index]} />
      <a class="quiet" href=${link("models", model.id, "documents", { ...dates, mentions: index, date_from: middle })}>
        ${direction === "rising" ? "▲" : "▼"} ${finePercent(earlier)} → <b>${finePercent(later)}</b>
      </a>
    </li>`;
  return html`
    <h3>Rising or falling steadily</h3>
    <p class="quiet">Their shares before ${middle}, and since. <a href=${link("models", model.id, "trends")}>See the trends</a></p>
    <ul>${moving.slice(0, SHOWN_TRENDS).map(row)}</ul>`;
}
