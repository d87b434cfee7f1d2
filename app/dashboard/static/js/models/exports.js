// The report, and the other downloads.

import { useFields } from "../answers/fields.js";
import { address } from "../api.js";
import { Download } from "../download.js";
import { Tick } from "../forms.js";
import { html } from "../preact.js";
import { useQueryList } from "../routes.js";

const MOST_FIELDS = 10;
const EXPORTS = [
  {
    path: "exports/theta",
    title: "Documents",
    formats: ["xlsx", "csv", "parquet"],
    needsCorpus: true,
    about: "Your own rows and columns, with each document's topics and the share of every topic.",
  },
  {
    path: "exports/mentions",
    title: "Mentions",
    formats: ["xlsx", "csv", "parquet"],
    needsCorpus: true,
    alwaysNamed: true,
    about: "A row for each stretch of text on one topic: its words, its topic, and any praise or complaint.",
  },
  {
    path: "exports/tags",
    title: "Tags",
    formats: ["xlsx", "csv", "parquet"],
    needsCorpus: true,
    about: "A row for each word in each document: where it stands, and its likeliest topics.",
  },
  {
    path: "phi",
    title: "Words",
    formats: ["xlsx", "csv", "parquet", "npz"],
    about: "A row for each word of the vocabulary, with its weight in every topic.",
  },
  {
    path: "exports/pyldavis",
    title: "pyLDAvis",
    formats: ["json"],
    needsCorpus: true,
    about: "The arguments of pyLDAvis.prepare, which counts from 1: its circle 1 is topic 0.",
  },
  {
    path: "exports/model",
    title: "Model",
    formats: ["contopic"],
    about: "The whole model in one file, without your documents, for another installation to import.",
  },
];

export function Exports({ model }) {
  const button = ({ path, title, formats, alwaysNamed }, format) => html`
    <${Download} url=${address(`${model.path}/${path}`, formats.length > 1 ? { format, names: alwaysNamed ? null : true } : {})}
      streamed=${format !== "xlsx"} aria-label=${`${title} as ${format}`}>↓ .${format}<//>`;
  return html`
    ${model.corpus && html`<${Report} model=${model} />`}
    <div class="cards">
      ${EXPORTS.filter(({ needsCorpus }) => model.corpus || !needsCorpus).map(
        (each) => html`
        <section class="panel card">
          <h2>${each.title}</h2>
          <p class="quiet">${each.about}</p>
          <footer class="row">${each.formats.map((format) => button(each, format))}</footer>
        </section>`,
      )}
    </div>
    <p class="quiet">In the <a href="docs">API</a> and on the command line, this model is <code>${model.id}</code>.</p>`;
}

function Report({ model }) {
  const fields = useFields(model).data?.filter(({ kind, values }) => values || kind === "numeric") ?? [];
  const chosen = useQueryList("field");
  return html`
    <section class="panel stack">
      <h2>The report</h2>
      <p>
        One page for someone who has never seen the model: what people complain of and praise, what has changed, and
        each topic with its size and quotes. It opens offline and prints. The quotes are real, and only their mail
        addresses and phone numbers are masked, so read it before you hand it on.
      </p>
      ${
        fields.length > 0 &&
        html`
        <div class="row" role="group" aria-label="Columns to report on">
          <span class="quiet">Report on the likeliest columns, or only on:</span>
          ${fields.map(
            ({ name }) => html`
            <label class="inline">
              <${Tick} name="field" value=${name} disabled=${chosen.length >= MOST_FIELDS && !chosen.includes(name)} /><bdi>${name}</bdi>
            </label>`,
          )}
        </div>`
      }
      <${Download} class="primary" url=${address(`${model.path}/exports/report`, { field: chosen })}>Download the report<//>
    </section>`;
}
