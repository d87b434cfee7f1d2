// The choices that reading a file took, and the fields that override them.

import { key } from "../api.js";
import { Facts } from "../facts.js";
import { listed } from "../formats.js";
import { Choice, Field } from "../forms.js";
import { CONTROLS } from "../messages.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { useQuery } from "../routes.js";

// In the address, this overrides an option that the corpus was read with.
const AUTOMATIC = "(automatic)";

const orNone = ({ columns }) => (columns?.length ? [...columns, "none"] : columns);

// For each option, the values that it can take where they are known, and else what may be typed.
const OPTIONS = {
  text_column: { values: ({ columns }) => columns },
  title_column: { values: orNone },
  id_column: { values: orNone },
  date_column: { values: orNone },
  date_order: { values: () => ["dmy", "mdy", "ymd"] },
  date_language: { pattern: "[a-z]{2}", title: "A code such as de or hr" },
  format: { values: () => ["csv", "xlsx", "json", "parquet", "lines", "text", "mail", "chat", "transcript", "citations", "vw", "uci"] },
  sheet: { values: ({ sheets }) => sheets },
  header_row: { type: "number", min: 0, max: 1000, title: "Counted from 1; 0 if there is none" },
  delimiter: { pattern: '[^"]|tab|none', title: "One character, “tab” or “none”" },
  quoting: { values: () => ["doubled", "backslash", "single", "none"] },
  encoding: { pattern: "[\\w\\-]+", title: "A name such as utf-8 or cp1252" },
};

/** The read options in a form's fields, or null if the corpus was read with just these. */
export function changedOptions(corpus, fields) {
  const options = { ...corpus.options };
  for (const [name, value] of Object.entries(fields).filter(([name]) => name in OPTIONS)) {
    if (value === "" || value === AUTOMATIC) delete options[name];
    else options[name] = name === "header_row" ? +value : value;
  }
  return Object.keys(OPTIONS).some((name) => options[name] !== corpus.options[name]) ? options : null;
}

/** An error that a choice may cure names the choices, as the screen does. */
export function ReadingProblem({ error, retry }) {
  const titles = Object.keys(error.candidates ?? {}).map((name) => `“${CONTROLS[name]}”`);
  if (titles.length === 0) return html`<${Problem} error=${error} retry=${retry} />`;
  return html`<${Problem} error=${{ detail: `${error.cause} Check ${listed(titles)} below, or repair the file.` }} />`;
}

export function ReadAs({ corpus, error, busy }) {
  const found = corpus.read_as ?? { candidates: {} };
  const query = useQuery();
  const facts = Object.keys(OPTIONS)
    .filter((name) => found[name] != null)
    .map((name) => [CONTROLS[name], found[name] === "\t" ? "tab" : found[name], doubt(found, name)]);
  const chosen = { ...corpus.options, ...query };
  const inDoubt = !corpus.read_as || Object.keys(found.candidates).length > 0;
  const [startsOpen] = useState(inDoubt || Object.keys(OPTIONS).some((name) => name in chosen));
  return html`
    <section class="stack">
      ${facts.length > 0 && html`<h2>How it was read</h2><${Facts} of=${facts} />`}
      ${
        key.mayWrite() &&
        (corpus.upload_kept
          ? html`
        <details open=${startsOpen}>
          <summary>Read it differently</summary>
          <div class="panel stack">
            <div class="fields" onKeyDown=${readOnEnter}>
              ${Object.keys(OPTIONS).map(
                (name) => html`
                <${Override} name=${name} value=${chosen[name]} found=${found} offered=${error?.candidates?.[name]} />`,
              )}
            </div>
            <div class="row">
              <button value="read" aria-disabled=${busy}>Read again</button>
              <span class="quiet">This makes a new corpus, and leaves this one as it is.</span>
            </div>
          </div>
        </details>`
          : html`<p class="quiet">Its file is no longer kept. To read it differently, upload it again.</p>`)
      }
    </section>`;
}

/** By itself, Enter would press the form's first button, which trains. */
function readOnEnter(event) {
  const { form } = event.target;
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit(form.querySelector("[value=read]"));
}

function doubt({ candidates, ...found }, name) {
  const others = candidates[name]?.filter((value) => value !== found[name]);
  return others?.length ? `or ${others.join(", ")}` : null;
}

/** One option's field. `offered` are the values that a failed reading suggests. */
function Override({ name, value, found, offered }) {
  const { values: known, ...typing } = OPTIONS[name];
  const values = known && (offered?.length && name.endsWith("_column") ? offered : (known(found) ?? offered));
  if (values?.length === 0 && !value && !offered) return null;
  const options = [...new Set([AUTOMATIC, ...(values ?? []), value ?? AUTOMATIC])].map((each) => [each]);
  return html`
    <label class=${offered && "suspect"}>${CONTROLS[name]}
      ${
        values?.length
          ? html`<${Choice} name=${name} value=${value} options=${options} />`
          : html`<${Field} name=${name} initial=${value} placeholder=${AUTOMATIC} ...${typing} />`
      }
    </label>`;
}
