// What goes with a category or a number in one of the corpus's columns. Ratings are in the summary.

import { valueInWords } from "../documents/columns.js";
import { count, counted, decimal, finePercent } from "../formats.js";
import { Choice } from "../forms.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, useQuery } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { useFields } from "./fields.js";

const DIRECTIONS = { above: "▲ above", below: "▼ below" };
const ORDERS = [
  ["lowest", "Lowest first", (a, b) => a.value - b.value],
  ["highest", "Highest first", (a, b) => b.value - a.value],
  ["effect", "Greatest pull on the whole first", (a, b) => Math.abs(b.pull) - Math.abs(a.pull)],
];

export function Impact({ model }) {
  const { field: chosen } = useQuery();
  return html`<${Loaded} from=${useFields(model)}>${(all) => {
    const fields = all.filter(({ type }) => type.kind !== "rating");
    const field = fields.find(({ name }) => name === chosen) ?? fields[0];
    if (!field) {
      return html`<p class="panel">This corpus has no further column, such as a product or a price, to compare the topics by.</p>`;
    }
    return html`<${Comparison} model=${model} fields=${fields} field=${field.name} />`;
  }}<//>`;
}

function Comparison({ model, fields, field }) {
  const { value, order: asked } = useQuery();
  const impact = useAnswer(`${model.path}/impact`, { field });
  const categories = impact.data?.kind === "categorical" && impact.data.overall;
  const category = categories && (categories.find((each) => each.value === value) ?? categories[0]);
  // Of a category, what matters is where it is common.
  const order = asked ?? (category ? "highest" : "lowest");
  const [, , compare] = ORDERS.find(([name]) => name === order) ?? ORDERS[0];
  return html`
    <div class="row">
      <label class="inline">Column
        <${Choice} name="field" value=${field} options=${fields.map(({ name }) => [name])} resets=${{ value: null }} />
      </label>
      ${
        category &&
        html`
        <label class="inline">Value
          <${Choice} name="value" value=${category.value} options=${categories.map(({ value }) => [value, valueInWords(value)])} />
        </label>`
      }
      <${Choice} name="order" aria-label="Order" value=${order} options=${ORDERS} />
    </div>
    <${Loaded} from=${impact}>${(answer) => html`
      <${Intervals} model=${model} compare=${compare} missing=${answer.missing} ...${category ? shares(answer, category) : means(answer)} />`}
    <//>`;
}

const groupsOf = ({ items, no_topic }) =>
  [...items, { ...no_topic, index: "none" }].filter(({ documents }) => documents > 0);

const means = (impact) => ({
  title: `Mean ${impact.field}`,
  overall: impact.overall,
  format: decimal,
  rows: groupsOf(impact).map((group) => ({ ...group, value: group.mean })),
});

const shares = (impact, { value, share }) => ({
  title: `Documents whose ${impact.field} is “${valueInWords(value)}”`,
  overall: share,
  format: finePercent,
  filter: `${impact.field}=${value}`,
  rows: groupsOf(impact).map(({ index, documents, values }) => {
    const found = values.find((each) => each.value === value);
    return { ...found, index, documents, value: found?.share ?? 0 };
  }),
});

/** Each topic's `value` with its interval, against the `overall` one. */
function Intervals({ model, title, overall, format, filter, rows, compare, missing }) {
  const ends = [overall, ...rows.flatMap(({ value, low, high }) => [low ?? value, high ?? value])];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const place = (value) => (most > least ? (value - least) / (most - least) : 0.5);
  const pulling = rows.map((row) => ({ ...row, pull: (row.value - overall) * row.documents }));
  const row = ({ index, documents, value, low, high, direction }) => html`
    <li class=${direction}>
      ${index === "none" ? html`<i>No topic</i>` : html`<${TopicLink} modelId=${model.id} topic=${model.topics[index]} />`}
      <span class="interval" style=${{ "--low": place(low ?? value), "--high": place(high ?? value), "--value": place(value), "--overall": place(overall) }}></span>
      <span><b>${format(value)}</b> <span class="quiet">${low != null && `${format(low)} to ${format(high)}`}</span></span>
      <span class="direction">${DIRECTIONS[direction]}</span>
      <a class="quiet" href=${link("models", model.id, "documents", { [index === "none" ? "topic" : "mentions"]: index, meta: filter })}>
        ${filter && `${count(value * documents)} of `}${counted(documents, "document")}
      </a>
    </li>`;
  return html`
    <section class="panel stack">
      <h2>${title}: ${format(overall)} overall</h2>
      <p class="quiet">
        A dot is a topic's documents, its bar the 95% interval, and the upright line all documents. An arrow marks a
        difference that is more than chance; it shows what goes together, not what causes what.
        ${missing > 0 && ` Left out: ${counted(missing, "document")} with no value.`}
      </p>
      <ul class="intervals" aria-label=${title}>${pulling.sort(compare).map(row)}</ul>
    </section>`;
}
