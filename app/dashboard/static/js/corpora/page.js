// A corpus: how it was read, its first documents, and the button that trains a model on it.

import { post } from "../api.js";
import { cell, counted, shortened } from "../formats.js";
import { submitted } from "../forms.js";
import { Loaded, Problem, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { Progress, Unmade } from "../progress.js";
import { isActive, useAction, useAnswer, useJob } from "../requests.js";
import { go } from "../routes.js";
import { Table } from "../table.js";
import { ReadAs } from "./read-as.js";

const PREVIEW = { documents: 5, fields: 6, characters: 240 };

export function CorpusPage({ id }) {
  const loading = useAnswer(`corpora/${id}`);
  return html`<${Loaded} from=${loading}>${(corpus) => html`
    <header><p class="kicker">Corpus</p><h1>${corpus.name ?? corpus.id}</h1></header>
    ${
      isActive(corpus)
        ? html`<${Reading} corpus=${corpus} onEnd=${loading.reload} />`
        : html`
      ${corpus.status === "succeeded" ? html`<${Train} corpus=${corpus} />` : html`<${Unmade} product=${corpus} />`}
      <${Warnings} of=${corpus.warnings} />
      <${ReadAs} corpus=${corpus} />
      ${corpus.status === "succeeded" && html`<${Preview} corpus=${corpus} />`}`
    }
  `}<//>`;
}

const Reading = ({ corpus, onEnd }) => html`<${Progress} job=${useJob(corpus.job_id, onEnd)} />`;

function Train({ corpus }) {
  const training = useAction(async ({ topics }) => {
    const request = {
      corpus_id: corpus.id,
      name: corpus.name?.slice(0, 200),
      topics: +topics || null,
      track: true,
    };
    go("models", (await post("models", request)).id);
  });
  return html`
    <form class="panel row apart" onSubmit=${submitted(training.run)}>
      <h2>${counted(corpus.documents, "document")} read</h2>
      <div class="row">
        <label class="inline">Topics <input name="topics" type="number" min="1" placeholder="automatic" /></label>
        <button class="primary" aria-disabled=${training.busy}>Find topics</button>
      </div>
    </form>
    <${Problem} error=${training.error} />`;
}

function Preview({ corpus }) {
  const page = useAnswer(`corpora/${corpus.id}/documents`, { limit: PREVIEW.documents });
  const short = (text) => shortened(text, PREVIEW.characters);
  return html`<${Loaded} from=${page}>${({ items }) => {
    const fields = [...new Set(items.flatMap(({ meta }) => Object.keys(meta)))].slice(0, PREVIEW.fields);
    const rows = items.map(({ id, text, meta }) => [
      id,
      html`<p class="excerpt" dir="auto">${short(text)}</p>`,
      ...fields.map((field) => short(cell(meta[field]))),
    ]);
    return html`
      <section class="stack">
        <h2>The first documents</h2>
        <${Table} name="The first documents" head=${["Id", "Text", ...fields]} rows=${rows} />
      </section>`;
  }}<//>`;
}
