// Topics' shares over time, or across the values of one of the corpus's columns.

import { Plot } from "../chart.js";
import { valueInWords } from "../documents/columns.js";
import { count, counted, finePercent } from "../formats.js";
import { Choice } from "../forms.js";
import { Loaded } from "../notices.js";
import { distinctHues, tint } from "../palette.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, setQuery, useQuery, useQueryList } from "../routes.js";
import { daysOf, periodName, PERIODS } from "../summary/periods.js";
import { Table } from "../table.js";
import { Badge, largestFirst, titleOf, TopicLink } from "../topics/name.js";
import { TopicPicker } from "../topics/picker.js";
import { useFields } from "./fields.js";

const [FIRST_TOPICS, MOST_TOPICS, RANGES, ROWS_AT_A_TIME] = [4, 8, 12, 100];
// A period is drawn if it has this share of the median period's documents, or else this many.
const [LEAST_OF_MEDIAN, ENOUGH_DOCUMENTS] = [0.1, 30];
const ORDERS = [
  ["", "Most documents first"],
  ["name", "A to Z"],
];

export function Trends({ model }) {
  const { by } = useQuery();
  const dated = !!model.corpus.read_as.date_column;
  return html`<${Loaded} from=${useFields(model)}>${(fields) => {
    const field = fields.find(({ name }) => name === by) ?? (dated ? null : fields[0]);
    if (field === undefined)
      return html`<p class="panel">This corpus has no dates, and no other columns to compare by.</p>`;
    const options = [...(dated ? [["", "time"]] : []), ...fields.map(({ name }) => [name])];
    return html`
      <${field ? ByColumn : ByTime} model=${model} field=${field}>
        <label class="inline">By <${Choice} name="by" value=${field?.name} options=${options} resets=${{ rows: null }} /></label>
      <//>`;
  }}<//>`;
}

/** The trends that are more than chance, the greatest change first. */
export const movingMost = (trends) =>
  trends.filter(({ direction }) => direction).sort((a, b) => Math.abs(b.later - b.earlier) - Math.abs(a.later - a.earlier));

function ByTime({ model, children: controls }) {
  const { period } = useQuery();
  const trends = useAnswer(`${model.path}/trends`, { period });
  const moving = movingMost(trends.data?.topics ?? []);
  const topics = useShownTopics(
    model,
    moving.map(({ index }) => model.topics[index]),
  );
  const periods = [["", "automatic"], ...PERIODS.map((name) => [name])];
  return html`
    <div class="row">${controls}<label class="inline">Period <${Choice} name="period" value=${period} options=${periods} /></label></div>
    <${Loaded} from=${trends}>${(answer) => html`
      <${ShownTopics} model=${model} topics=${topics} />
      <section class="panel stack tall"><${Timeline} model=${model} topics=${topics} trends=${answer} /></section>
      <div class="halves">
        ${["rising", "falling"].map(
          (direction) => html`
          <${Moving} model=${model} direction=${direction} middle=${answer.middle}
            trends=${moving.filter((trend) => trend.direction === direction)} />`,
        )}
      </div>`}
    <//>`;
}

const Moving = ({ model, direction, middle, trends }) => html`
  <section class="panel stack tight">
    <h2>${direction === "rising" ? "Rising" : "Falling"}</h2>
    <p class="quiet">
      ${trends.length ? `By more than chance. The shares are before ${middle}, and since.` : `No topic is ${direction} by more than chance.`}
    </p>
    ${trends.map(
      ({ index, earlier, later }) => html`
      <div class="leaf">
        <${TopicLink} modelId=${model.id} topic=${model.topics[index]} />
        <a class="quiet figure" href=${link("models", model.id, "documents", { mentions: index, date_from: middle })}>
          ${finePercent(earlier)} → <b>${finePercent(later)}</b>
        </a>
      </div>`,
    )}
  </section>`;

export function Timeline({ model, topics, trends: { items, period, undated } }) {
  // The shares of a period with a handful of documents would be the chart's highest peaks, by chance.
  const counts = items.map(({ documents, no_topic }) => documents - no_topic);
  const filled = counts.filter(Boolean).sort((a, b) => a - b);
  const least = Math.min(Math.ceil(LEAST_OF_MEDIAN * filled[filled.length >> 1]), ENOUGH_DOCUMENTS);
  const thin = filled.filter((documents) => documents < least).length;
  const drawn = items.map((item, at) => (counts[at] < least ? {} : item));
  // A point leads to its period's documents: those of its topic, if there is only one.
  const mentions = topics.length === 1 ? topics[0].index : null;
  const groups = items.map((item) => ({
    documents: item.mentions[mentions] ?? item.documents,
    href: link("models", model.id, "documents", { mentions, ...daysOf(item) }),
  }));
  return html`
    <${Caption} model=${model} by=${period} without=${undated}>
      ${thin > 0 && ` Not drawn: ${counted(thin, period)} with under ${count(least)} of them.`}
    <//>
    <${Plot} name=${`Topic shares by ${period}`} across=${period} format=${finePercent} fromZero
      labels=${items.map(({ start }) => periodName(start, period))} series=${seriesOf(topics, drawn)} groups=${groups} />`;
}

function ByColumn({ model, field: { name, kind, type }, children: controls }) {
  const { order } = useQuery();
  const topics = useShownTopics(model, []);
  const shares = useAnswer(`${model.path}/shares`, { field: name, ranges: RANGES });
  const hasOrder = kind === "numeric" || type.kind === "date";
  const byName = (a, b) => a.title.localeCompare(b.title, undefined, { numeric: true });
  return html`
    <div class="row">
      ${controls}${!hasOrder && html`<${Choice} name="order" aria-label="Order" value=${order} options=${ORDERS} />`}
    </div>
    <${ShownTopics} model=${model} topics=${topics} />
    <${Loaded} from=${shares}>${({ items, missing }) => {
      const groups = items.map((item) => ({ ...item, title: valueInWords(item.value, type.kind) }));
      return html`
        <${Caption} model=${model} by=${name} without=${missing} />
        ${
          hasOrder &&
          html`
          <section class="panel stack tall">
            <${Plot} name=${`Topic shares by ${name}`} type="bar" across=${name} fromZero format=${finePercent}
              labels=${groups.map(({ title }) => title)} series=${seriesOf(topics, groups)} withoutNumbers />
          </section>`
        }
        <${Values} model=${model} field=${name} topics=${topics} groups=${order && !hasOrder ? groups.toSorted(byName) : groups} />`;
    }}<//>`;
}

/** A row for each value, since names of any length and number do not fit under a chart. */
function Values({ model, field, topics, groups }) {
  const shown = +useQuery().rows || ROWS_AT_A_TIME;
  const series = seriesOf(topics, groups);
  const largest = Math.max(...series.map(({ data }) => Math.max(...data))) || 1;
  const listing = (value, mentions) => link("models", model.id, "documents", { mentions, meta: `${field}=${value}` });
  const rows = groups.slice(0, shown).map(({ value, title, documents }, at) => [
    html`<bdi>${title}</bdi>`,
    html`<a href=${listing(value)}>${count(documents)}</a>`,
    ...series.map(
      ({ hue, data }, column) => html`
      <a class="figure" href=${listing(value, topics[column].index)}>${finePercent(data[at])}</a>
      <span class="bar tinted" style=${{ ...tint(hue), "--share": data[at] / largest }}></span>`,
    ),
  ]);
  return html`
    <${Table} name=${`Topic shares by ${field}`} head=${[field, "Documents", ...topics.map(titleOf)]} rows=${rows} />
    ${
      groups.length > shown &&
      html`
      <button onClick=${() => setQuery({ rows: shown + ROWS_AT_A_TIME })}>Show more (${count(groups.length - shown)} to go)</button>`
    }`;
}

const Caption = ({ model, by, without, children }) => html`
  <p class="quiet">
    ${model.unit.value === "clause" ? "The share that mention the topic" : "The topic's mean share of a document"}, by ${by},
    among the documents that fit a topic.
    ${without > 0 && ` Left out: ${counted(without, "document")} with no ${by}.`}${children}
  </p>`;

function seriesOf(topics, groups) {
  const hues = distinctHues(topics.map(({ index }) => index));
  return topics.map((topic) => ({
    label: titleOf(topic),
    hue: hues.get(topic.index),
    data: groups.map(({ shares }) => shares?.[topic.index] ?? null),
  }));
}

/** The topics that the address names; by default the `notable` ones, and then the largest subjects. */
function useShownTopics(model, notable) {
  const named = useQueryList("topic")
    .map((index) => model.topics[+index])
    .filter((topic) => topic && !topic.retired);
  const isVague = ({ general, findings }) => general || findings.length > 0;
  const ranked = [...new Set([...notable, ...largestFirst(model.live)])].sort((a, b) => isVague(a) - isVague(b));
  return named.length ? named : ranked.slice(0, FIRST_TOPICS);
}

function ShownTopics({ model, topics }) {
  const indexes = topics.map(({ index }) => index);
  const hues = distinctHues(indexes);
  const others =
    topics.length < MOST_TOPICS ? model.live.filter(({ index }) => !indexes.includes(index)) : [];
  return html`
    <div class="row">
      ${topics.map(
        ({ index, label }) => html`
        <button class="topic" aria-label=${`Hide topic ${index}`} disabled=${topics.length === 1}
          onClick=${() => setQuery({ topic: indexes.filter((other) => other !== index) })}>
          <${Badge} index=${index} style=${tint(hues.get(index))} /> <bdi>${label}</bdi> ×
        </button>`,
      )}
      <${TopicPicker} prompt="Another topic" action="Show" topics=${others} onPick=${(index) => setQuery({ topic: [...indexes, index] })} />
    </div>`;
}
