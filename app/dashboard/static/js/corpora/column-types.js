// What each of a corpus's other columns is taken to be, and the controls that correct it.

import { key, patch } from "../api.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useAction } from "../requests.js";
import { dateColumn } from "./roles.js";

const KINDS = ["rating", "number", "date", "category", "identifier"];
const numbersIn = (text) => text.replaceAll("−", "-").split(/\s+to\s+|[\s,;]+|(?<=\d)[-–]/).filter(Boolean);

export function ColumnTypes({ corpus, onChange }) {
  const { column_types = {} } = corpus.read_as;
  const action = useAction(async (name, type) => {
    await patch(`corpora/${corpus.id}`, { column_types: { [name]: type } });
    onChange();
  });
  const columns = Object.entries(column_types);
  if (columns.length === 0) return null;
  const row = ([name, type]) => html`
    <li key=${name}>
      <b><bdi>${name}</bdi></b>
      ${
        name === dateColumn(corpus)
          ? html`<${OwnDates} corpus=${corpus} />`
          : html`<${Controls} name=${name} type=${type} correct=${(type) => action.run(name, type)} />`
      }
    </li>`;
  return html`
    <section class="stack">
      <h2>Its columns</h2>
      <p class="quiet">Ratings and numbers are averaged. A correction holds at once for all its models.</p>
      <${Problem} ...${action} />
      <ul class="panel rows types" aria-label="Column types">${columns.map(row)}</ul>
    </section>`;
}

/** Each document's date is stored as it was read, so no correction in place can change it. */
function OwnDates({ corpus }) {
  const where = corpus.upload_kept ? "Under “Read it differently”, set" : "Upload the file again, and set";
  return html`
    <p>
      The documents' dates.${" "}
      ${key.mayWrite() && html`<span class="quiet">Wrong? ${where} “Date order”, or choose another “Date column” or none.</span>`}
    </p>`;
}

/** A null in a correction is found from the cells again. */
function Controls({ name, type, correct }) {
  const { kind, scale, unit, decimal, missing, date_order, assumed } = type;
  const change = (members) => correct({ ...type, ...members });
  return html`
    <fieldset class="row" disabled=${!key.mayWrite()}>
      <${Pick} name=${`Kind of ${name}`} value=${kind} options=${KINDS} onPick=${(kind) => correct({ kind })} />
      ${
        scale &&
        html`<${Entry} title="Scale" name=${`Scale of ${name}`} text=${scale.join(" to ")}
          onEnter=${(text) => change({ scale: text ? numbersIn(text) : null })} />`
      }
      ${unit && html`<${Entry} title="Unit" name=${`Unit of ${name}`} text=${unit} onEnter=${(text) => change({ unit: text || null })} />`}
      ${
        missing &&
        html`<${Entry} title="No answer" name=${`No answer in ${name}`} text=${missing.join(", ")} placeholder="such as -1"
          onEnter=${(text) => change({ scale: null, missing: numbersIn(text) })} />`
      }
      ${
        decimal &&
        html`<${Pick} title="Decimal mark" name=${`Decimal mark of ${name}`} value=${decimal} options=${["point", "comma"]}
          onPick=${(decimal) => change({ scale: null, decimal })} />`
      }
      ${
        date_order &&
        html`<${Pick} title="Order" name=${`Order of dates in ${name}`} value=${date_order} options=${["dmy", "mdy", "ymd"]}
          onPick=${(date_order) => change({ date_order })} />`
      }
      ${
        assumed &&
        html`
        <span class="quiet">A guess: it may be a code.</span>
        ${key.mayWrite() && html`<button class="plain" aria-label=${`Confirm the kind of ${name}`} onClick=${() => change({})}>Confirm</button>`}`
      }
    </fieldset>`;
}

const Pick = ({ title, name, value, options, onPick }) => html`
  <label class="inline">${title}
    <select aria-label=${name} value=${value} onChange=${({ target }) => onPick(target.value)}>
      ${options.map((option) => html`<option value=${option}>${option}</option>`)}
    </select>
  </label>`;

const Entry = ({ title, name, text, placeholder, onEnter }) => html`
  <label class="inline">${title}
    <input key=${text} aria-label=${name} size="8" defaultValue=${text} placeholder=${placeholder}
      onChange=${({ target }) => onEnter(target.value.trim())} />
  </label>`;
