// Topics' shares over time, or across the values of one of the corpus's columns.

import { Plot } from "../chart.js";
import { counted, finePercent } from "../formats.js";
import { Loaded } from "../notices.js";
import { distinctHues, tint } from "../palette.js";
import { html, useState } from "../preact.js";
import { useAnswer } from "../requests.js";
import { Badge, largestFirst, TopicOptions } from "./name.js";

const [FIRST_TOPICS, MOST_TOPICS, MOST_VALUES] = [4, 8, 20];
const DATE_LENGTHS = { decade: 4, year: 4, quarter: 7, month: 7 };

export function Trends({ model }) {
  const { columns, text_column, title_column, id_column, date_column } = model.corpus.read_as;
  const fields = columns.filter(
    (name) => ![text_column, title_column, id_column, date_column].includes(name),
  );
  const [field, setField] = useState(date_column ? "" : fields[0]);
  const [chosen, choose] = useState(
    largestFirst(model.topics)
      .slice(0, FIRST_TOPICS)
      .map(({ index }) => index),
  );
  const hues = distinctHues(chosen);
  const without = (topic) => chosen.filter((index) => index !== topic);
  if (field === undefined) {
    return html`<p class="quiet">This corpus has no dates, and no other columns to compare by.</p>`;
  }
  return html`
    <div class="row">
      <label class="inline">By
        <select value=${field} onChange=${(event) => setField(event.target.value)}>
          ${date_column && html`<option value="">time</option>`}
          ${fields.map((name) => html`<option value=${name}>${name}</option>`)}
        </select>
      </label>
      ${chosen.map(
        (index) => html`
        <button class="topic" aria-label=${`Remove topic ${index}`} onClick=${() => choose(without(index))}>
          <${Badge} index=${index} style=${tint(hues.get(index))} /> <bdi>${model.topics[index].label}</bdi> ×
        </button>`,
      )}
      <select class="short" aria-label="Add a topic" value="" disabled=${chosen.length === MOST_TOPICS}
        onChange=${(event) => choose([...chosen, +event.target.value])}>
        <option value="">Add a topic…</option>
        <${TopicOptions} topics=${model.topics.filter(({ index }) => !chosen.includes(index))} />
      </select>
    </div>
    <section class="panel stack tall">
      <${Trend} key=${field} model=${model} topics=${chosen} field=${field} />
    </section>`;
}

export function Trend({ model, topics, field }) {
  const answer = useAnswer(`${model.path}/${field ? "shares" : "trends"}`, { field });
  const hues = distinctHues(topics);
  return html`<${Loaded} from=${answer}>${({ items, period, undated, missing }) => {
    const groups = field ? items.slice(0, MOST_VALUES) : items;
    const labels = groups.map(
      ({ value, start }) => value?.slice(0, 30) ?? start.slice(0, DATE_LENGTHS[period]),
    );
    const series = topics.map((index) => ({
      label: `${index} · ${model.topics[index].label}`,
      hue: hues.get(index),
      data: groups.map(({ shares }) => shares?.[index] ?? null),
    }));
    const cut = groups.length < items.length && `, for its ${MOST_VALUES} commonest values`;
    return html`
      <p class="quiet">
        Share of the text by ${field || period}${cut}.
        ${(undated || missing) > 0 && ` Left out: ${counted(undated || missing, "document")} with none.`}
      </p>
      <${Plot} name=${`Topic shares by ${field || period}`} type=${field ? "bar" : "line"} across=${field || period}
        labels=${labels} series=${series} format=${finePercent} fromZero />`;
  }}<//>`;
}
