// The choices that reading a file took, and a form that overrides them.

import { remove } from "../api.js";
import { Facts } from "../facts.js";
import { submitted } from "../forms.js";
import { html } from "../preact.js";
import { Sending, sent, useSending } from "./sending.js";

// Each choice's title, and the values that it can take where they are known.
const CHOICES = {
  text_column: ["Text column", ({ columns }) => columns],
  title_column: ["Title column", ({ columns }) => columns],
  id_column: ["Id column", ({ columns }) => columns && [...columns, "none"]],
  date_column: ["Date column", ({ columns }) => columns && [...columns, "none"]],
  date_order: ["Date order", () => ["dmy", "mdy"]],
  format: ["Format", () => ["csv", "xlsx", "json", "parquet", "lines", "text", "vw", "uci"]],
  sheet: ["Sheet", ({ sheets }) => sheets],
  header_row: ["Header row"],
  delimiter: ["Separator"],
  encoding: ["Encoding"],
};

export function ReadAs({ corpus }) {
  const found = corpus.read_as ?? {};
  const facts = Object.entries(CHOICES)
    .filter(([name]) => found[name] != null)
    .map(([name, [title]]) => [title, found[name] === "\t" ? "tab" : found[name], doubt(found, name)]);
  const inDoubt = !corpus.read_as || Object.keys(found.candidates).length > 0;
  return html`
    <section class="stack">
      ${facts.length > 0 && html`<h2>How it was read</h2><${Facts} of=${facts} />`}
      <details open=${inDoubt}>
        <summary>Read it differently</summary>
        <${Overrides} corpus=${corpus} found=${found} />
      </details>
    </section>`;
}

function doubt({ candidates, ...found }, name) {
  const others = candidates[name]?.filter((value) => value !== found[name]);
  return others?.length ? `or ${others.join(", ")}` : null;
}

function Overrides({ corpus, found }) {
  const { files, choices = {} } = sent.get(corpus.id) ?? {};
  // The misread copy goes, unless a model uses it or the file may be another one.
  const sending = useSending(() => files && remove(`corpora/${corpus.id}`).catch(() => {}));
  const send = ({ file, ...choices }) => sending.run(files ?? [file], choices);
  const field = ([name, [title, list]]) => {
    const values = list?.(found);
    return (
      values?.length !== 0 &&
      html`
      <label>${title}${
        values
          ? html`
        <select name=${name}>
          <option value="">automatic</option>
          ${values.map((value) => html`<option value=${value} selected=${value === choices[name]}>${value}</option>`)}
        </select>`
          : html`<input name=${name} placeholder="automatic" defaultValue=${choices[name]} />`
      }
      </label>`
    );
  };
  return html`
    <form class="panel stack" onSubmit=${submitted(send)}>
      <div class="fields">${Object.entries(CHOICES).map(field)}</div>
      ${!files && html`<label>The file, once more <input type="file" name="file" required /></label>`}
      <button>Read again</button>
      <${Sending} ...${sending} />
    </form>`;
}
