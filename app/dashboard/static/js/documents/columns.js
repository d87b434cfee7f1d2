// Filtering and sorting documents by the corpus's own columns.

import { dateColumn } from "../corpora/roles.js";
import { cell } from "../formats.js";
import { Choice, Field, submitted } from "../forms.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { setQuery, useQuery, useQueryList } from "../routes.js";

const SHOWN_VALUES = 24;
// As `sort`, it names no column. Without it, a list of mentions has the clearest first.
const FILE_ORDER = "-";
// How each kind of column is sorted, rising and falling.
const ORDERS = {
  rating: ["lowest first", "highest first"],
  number: ["lowest first", "highest first"],
  date: ["oldest first", "newest first"],
};

/** Each column's `name` and `kind`, ratings first. */
export const columnsOf = ({ corpus: { read_as } }) =>
  Object.entries(read_as.column_types ?? {})
    .map(([name, { kind }]) => ({ name, kind }))
    .sort((a, b) => (b.kind === "rating") - (a.kind === "rating"));

/** A filter's column and value. A column's own name may hold "=", so the longest that fits is meant. */
export function parsePair(model, pair) {
  const fitting = columnsOf(model).filter(({ name }) => pair.startsWith(`${name}=`));
  const [column = { name: pair.split("=")[0] }] = fitting.sort((a, b) => b.name.length - a.name.length);
  return { ...column, value: pair.slice(column.name.length + 1) };
}

/** A value as it is, a list by its items, or a range such as `10..<20` in words. */
export function valueInWords(value, kind) {
  const [, low, open, high] = (ORDERS[kind] && value.match(/^([-+\de.]*?)\.\.(<?)([-+\de.]*)$/)) || [];
  if (!low && !high) return value.startsWith("[") ? itemsOf(value) : value;
  if (!high) return kind === "date" ? `${low} or later` : `${low} or more`;
  const upper = open ? `${kind === "date" ? "before" : "under"} ${high}` : high;
  return low ? `${low} to ${upper}` : open ? upper : `up to ${high}`;
}

/** The API gives a cell that holds a list as its JSON. */
function itemsOf(value) {
  try {
    return cell(JSON.parse(value)) || value;
  } catch {
    return value;
  }
}

const asksForMentions = ({ mentions, sentiment }) => !!(mentions || sentiment);

/** The API's query for the address's `sort`, which is a column's name, with a minus before it to descend. */
export function useSort(model, filters) {
  const { sort = "" } = useQuery();
  if (!sort || sort === FILE_ORDER) return { clearest: (!sort && asksForMentions(filters)) || null };
  const isName = columnsOf(model).some(({ name }) => name === sort);
  return { sort: isName ? sort : sort.replace(/^-/, ""), descending: !isName && sort[0] === "-" };
}

export function SortChoice({ model, filters }) {
  const options = columnsOf(model).flatMap(({ name, kind }) => {
    const [rising, falling] = ORDERS[kind] ?? ["A to Z", "Z to A"];
    return [
      [name, `${name}: ${rising}`],
      [`-${name}`, `${name}: ${falling}`],
    ];
  });
  const plain = asksForMentions(filters)
    ? [
        ["", "Clearest first"],
        [FILE_ORDER, "The file's order"],
      ]
    : [["", "The file's order"]];
  if (plain.length + options.length === 1) return null;
  return html`
    <${Choice} name="sort" aria-label="Order" value=${useQuery().sort} resets=${{ page: null }}
      options=${[...plain, ...options]} />`;
}

const filterColumns = (model) => columnsOf(model).filter(({ name }) => name !== dateColumn(model.corpus));

export function ColumnChoice({ model }) {
  const options = filterColumns(model).map(({ name }) => [name]);
  if (options.length === 0) return null;
  return html`
    <${Choice} name="column" class="short" aria-label="Filter by a column" value=${useQuery().column}
      options=${[["", "Filter by…"], ...options]} resets=${{ value: null }} />`;
}

/** The values of the chosen column, and a button to drop each filter of the others. */
export function ColumnFilters({ model }) {
  const [{ column: open }, pairs] = [useQuery(), useQueryList("meta")];
  const column = filterColumns(model).find(({ name }) => name === open);
  const toggle = (pair) =>
    setQuery({ page: null, meta: pairs.includes(pair) ? pairs.filter((each) => each !== pair) : [...pairs, pair] });
  function chip(pair) {
    const { name, kind, value } = parsePair(model, pair);
    return html`
      <button key=${pair} class="chip" title="Drop this filter" onClick=${() => toggle(pair)}>
        <bdi>${name}</bdi>: <bdi>${valueInWords(value, kind)}</bdi> ×
      </button>`;
  }
  return html`
    ${column && html`<${Values} key=${open} model=${model} column=${column} pairs=${pairs} toggle=${toggle} />`}
    ${pairs.length > 0 && html`<div class="row" role="group" aria-label="Filters by column">${pairs.map(chip)}</div>`}`;
}

function Values({ model, column: { name, kind }, pairs, toggle }) {
  const { value: search } = useQuery();
  const values = useAnswer(`${model.path}/values`, { field: name, search, limit: SHOWN_VALUES + 1 });
  // A search that is being cleared still shows its few values, and its field must stay.
  const isClearing = values.stale && !!values.data;
  const areMany = !!(search || isClearing || values.error) || values.data?.items.length > SHOWN_VALUES;
  const button = (value, pair = `${name}=${value}`) => html`
    <button key=${value} class="chip" aria-pressed=${pairs.includes(pair)} onClick=${() => toggle(pair)}><bdi>${value}</bdi></button>`;
  const end = (side) => html`<input name=${side} type=${kind === "date" ? "date" : "number"} step="any" />`;
  const addRange = ({ low, high }) => (low || high) && toggle(`${name}=${low}..${high}`);
  const range = html`
    <form class="row" onSubmit=${submitted(addRange)}>
      <label class="inline">At least ${end("low")}</label><label class="inline">At most ${end("high")}</label><button>Add the range</button>
    </form>`;
  const finder = html`<${Field} name="value" type="search" maxlength="200" aria-label="Find a value" placeholder="Find a value" />`;
  return html`
    <section class="panel stack" aria-label=${`Values of ${name}`}>
      <div class="row apart">
        <p class="grow"><b><bdi>${name}</bdi></b> <span class="quiet">Choose any number of values.</span></p>
        <button class="plain" onClick=${() => setQuery({ column: null, value: null })}>Done</button>
      </div>
      ${areMany && (ORDERS[kind] ? range : finder)}
      ${
        !(areMany && ORDERS[kind]) &&
        html`
        <div class="row values">
          <${Loaded} from=${values}>${({ items }) => html`
            ${items.slice(0, SHOWN_VALUES).map((value) => button(value))}
            <span class="quiet">${items.length > SHOWN_VALUES ? "and more" : items.length === 0 && "No such value."}</span>`}
          <//>
        </div>`
      }
    </section>`;
}
