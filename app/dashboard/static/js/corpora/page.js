// A corpus: how it was read, its first documents, and the button that trains a model on it.

import { post } from "../api.js";
import { DeleteButton } from "../deleting.js";
import { Excerpt } from "../excerpt.js";
import { cell, counted, nameOf, shortened } from "../formats.js";
import { Field, submitted } from "../forms.js";
import { TopicCount } from "../models/training.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { Progress, Unmade, useMaking } from "../progress.js";
import { isActive, useAnswer } from "../requests.js";
import { go, useTitle } from "../routes.js";
import { Models } from "../shelves.js";
import { Table } from "../table.js";
import { ColumnTypes } from "./column-types.js";
import { Drop } from "./drop.js";
import { changedOptions, ReadAs, ReadingProblem } from "./read-as.js";

const PREVIEW = { documents: 5, fields: 6, characters: 240 };

export function CorpusPage({ id }) {
  const loading = useAnswer(`corpora/${encodeURIComponent(id)}`);
  useTitle(loading.data && nameOf(loading.data), "Corpus");
  return html`<${Loaded} from=${loading}>${(corpus) => html`
    <header class="row apart baseline joined">
      <div><p class="kicker">Corpus</p><h1><bdi>${nameOf(corpus)}</bdi></h1></div>
      <${DeleteButton} kind="corpora" item=${corpus} onDone=${() => go()} />
    </header>
    ${
      isActive(corpus)
        ? html`<${Progress} jobId=${corpus.job_id} onEnd=${loading.reload} />`
        : html`<${Read} corpus=${corpus} onChange=${loading.reload} />`
    }
  `}<//>`;
}

/** The choices of reading and of training are one form, so that no button passes over a changed choice. */
function Read({ corpus, onChange }) {
  const succeeded = corpus.status === "succeeded";
  const action = useMaking(async (make, { name, topics, ...choices }, button) => {
    const options = changedOptions(corpus, choices) ?? (button === "read" ? corpus.options : null);
    const id = options ? await make("corpora", `corpora/${corpus.id}/readings`, options) : corpus.id;
    if (button === "read") return go("corpora", id, { name, topics });
    const request = {
      corpus_id: id,
      name: name.trim() || corpus.name?.slice(0, 200),
      topics: +topics || null,
    };
    go("models", (await post("models", { ...request, track: true })).id);
  });
  const error = action.error ?? corpus.error;
  return html`
    <form class="stack loose" onSubmit=${submitted(action.run)}>
      ${succeeded && html`<${Train} corpus=${corpus} busy=${action.busy} />`}
      ${action.progress}
      ${error ? html`<${ReadingProblem} error=${error} retry=${action.retry} />` : !succeeded && html`<${Unmade} product=${corpus} />`}
      <${Warnings} of=${corpus.warnings} />
      <${ReadAs} corpus=${corpus} error=${error} busy=${action.busy} />
    </form>
    ${
      succeeded
        ? html`
      <${ColumnTypes} corpus=${corpus} onChange=${onChange} />
      <${Preview} corpus=${corpus} />
      <section class="stack"><h2>Its models</h2><${Models} query=${{ corpus_id: corpus.id }} none="None yet." /></section>`
        : html`<${Drop} title="Or drop a repaired file here" onUploaded=${(id) => go("corpora", id)} />`
    }`;
}

const Train = ({ corpus, busy }) => html`
  <section class="panel row apart">
    <h2>${counted(corpus.documents, "document")} read</h2>
    <div class="row">
      <label class="inline">Name <${Field} name="name" maxlength="200" placeholder=${nameOf(corpus)} /></label>
      <${TopicCount} />
      <button class="primary" value="train" aria-disabled=${busy}>Find topics</button>
    </div>
  </section>`;

function Preview({ corpus }) {
  const page = useAnswer(`corpora/${corpus.id}/documents`, { limit: PREVIEW.documents });
  return html`<${Loaded} from=${page}>${({ items }) => {
    const fields = [...new Set(items.flatMap(({ meta }) => Object.keys(meta)))].slice(0, PREVIEW.fields);
    const rows = items.map(({ id, text, meta }) => [
      id,
      html`<${Excerpt} text=${text} length=${PREVIEW.characters} />`,
      ...fields.map((field) => shortened(cell(meta[field]), PREVIEW.characters)),
    ]);
    return html`
      <section class="stack">
        <h2>The first documents</h2>
        <${Table} name="The first documents" head=${["Id", "Text", ...fields]} rows=${rows} />
      </section>`;
  }}<//>`;
}
