// What each of a corpus's other columns is taken to be, and the controls that correct it.

import { patch } from "../api.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useAction } from "../requests.js";
import { Table } from "../table.js";

const KINDS = ["rating", "number", "date", "category", "identifier"];

export function ColumnTypes({ corpus, onChange }) {
  const { column_types, date_column } = corpus.read_as;
  const action = useAction(async (name, type) => {
    await patch(`corpora/${corpus.id}`, { column_types: { [name]: type } });
    onChange();
  });
  const rows = Object.entries(column_types).map(([name, type]) => [
    html`<bdi>${name}</bdi>`,
    name === date_column?.replace(/^meta\./, "")
      ? type.kind
      : html`<${Pick} label=${`Kind of ${name}`} value=${type.kind} options=${KINDS} onPick=${(kind) => action.run(name, { kind })} />`,
    type.decimal &&
      html`<${Pick} label=${`Decimal mark of ${name}`} value=${type.decimal} options=${["point", "comma"]}
        onPick=${(decimal) => action.run(name, { ...type, scale: null, decimal })} />`,
    type.missing &&
      html`<${Codes} key=${type.missing.join()} label=${`No answer in ${name}`} codes=${type.missing}
        onEnter=${(missing) => action.run(name, { ...type, scale: null, missing })} />`,
    details(type),
  ]);
  if (rows.length === 0) return null;
  return html`
    <section class="stack">
      <h2>Its columns</h2>
      <p class="quiet">Ratings and numbers are averaged. A correction holds at once for all its models.</p>
      ${action.error && html`<${Problem} error=${action.error} retry=${action.retry} />`}
      <${Table} name="Column types" head=${["Column", "Kind", "Decimal mark", "Means no answer", "Details"]} rows=${rows} />
    </section>`;
}

const Pick = ({ label, value, options, onPick }) => html`
  <select aria-label=${label} value=${value} onChange=${({ target }) => onPick(target.value)}>
    ${options.map((option) => html`<option value=${option}>${option}</option>`)}
  </select>`;

const Codes = ({ label, codes, onEnter }) => html`
  <input aria-label=${label} size="8" defaultValue=${codes.join(", ")}
    onChange=${({ target }) => onEnter(target.value.split(/[\s,;]+/).filter(Boolean))} />`;

const details = ({ scale, unit }) => (scale ? `from ${scale[0]} to ${scale[1]}` : unit && `in ${unit}`);
