// A corpus: how it was read, the form that trains a model on it, its changes and its first documents.

import { announce } from "../announcement.js";
import { every, key, patch, post, remove } from "../api.js";
import { DeleteButton, leaveDeleted } from "../deleting.js";
import { Excerpt } from "../excerpt.js";
import { cell, counted, nameOf, shortened } from "../formats.js";
import { Field, submitted } from "../forms.js";
import { TopicCount } from "../models/training.js";
import { Loaded, Warnings } from "../notices.js";
import { html } from "../preact.js";
import { Progress, Unmade, useJob } from "../progress.js";
import { Renamable } from "../renaming.js";
import { isActive, useAction, useAnswer } from "../requests.js";
import { go, link, useTitle } from "../routes.js";
import { Models } from "../shelves.js";
import { Table } from "../table.js";
import { Categories, categoryOptions } from "./categories.js";
import { ColumnTypes } from "./column-types.js";
import { Drop } from "./drop.js";
import { Growing } from "./growing.js";
import { changedOptions, ReadAs, ReadingProblem } from "./read-as.js";

const PREVIEW = { documents: 5, fields: 6, characters: 240 };

export function CorpusPage({ id, view }) {
  const loading = useAnswer(`corpora/${encodeURIComponent(id)}`);
  const changing = view === "changes" && key.mayWrite() && loading.data?.status === "succeeded";
  useTitle(changing && "Add or erase", loading.data && nameOf(loading.data), "Corpus");
  return html`<${Loaded} from=${loading}>${(corpus) => html`
    <header class="row apart baseline joined">
      <div>
        <p class="kicker">Corpus</p>
        <${Renamable} what="corpus" name=${corpus.name} save=${(name) => patch(`corpora/${corpus.id}`, { name }).then(loading.reload)}>
          <h1><bdi>${nameOf(corpus)}</bdi></h1>
        <//>
      </div>
      <${DeleteButton} kind="corpora" item=${corpus} onDone=${() => leaveDeleted(corpus)} />
    </header>
    ${
      corpus.status === "succeeded" &&
      key.mayWrite() &&
      html`
      <nav class="row pills" aria-label="Views of the corpus">
        <a href=${link("corpora", corpus.id)} aria-current=${!changing && "page"}>Read and train</a>
        <a href=${link("corpora", corpus.id, "changes")} aria-current=${changing && "page"}>Add or erase documents</a>
      </nav>`
    }
    ${
      isActive(corpus)
        ? html`<${Progress} jobId=${corpus.job_id} onEnd=${loading.reload} />`
        : changing
          ? html`<${Growing} corpus=${corpus} onChange=${loading.reload} />`
          : html`<${Choices} corpus=${corpus} /><${Contents} corpus=${corpus} onChange=${loading.reload} />`
    }
    ${
      corpus.status === "succeeded" &&
      html`
      <section class="stack" key=${corpus.documents}>
        <h2>Its models</h2><${Models} query=${{ corpus_id: corpus.id }} none="None yet." />
      </section>`
    }
  `}<//>`;
}

/** The choices of reading and of training are one form, so that no button passes over a changed choice. */
function Choices({ corpus }) {
  const succeeded = corpus.status === "succeeded";
  const reading = useReadingAgain(corpus);
  const training = useAction(async (fields) => go("models", (await orderModel(corpus, corpus.id, fields)).id));
  const busy = reading.busy || training.busy;
  function send(fields, button) {
    if (busy) return;
    for (const action of [reading, training]) action.dismiss();
    const options = changedOptions(corpus, fields);
    if (button === "train" && !options) training.run(fields);
    else reading.run(options ?? corpus.options, fields, button === "train");
  }
  const error = reading.error ?? training.error ?? corpus.error;
  return html`
    <form class="stack loose" onSubmit=${submitted(send)}>
      ${succeeded && html`<${Train} corpus=${corpus} busy=${busy} />`}
      ${reading.progress}
      ${error ? html`<${ReadingProblem} error=${error} retry=${reading.retry ?? training.retry} />` : !succeeded && html`<${Unmade} product=${corpus} />`}
      <${Warnings} of=${corpus.warnings} />
      <${ReadAs} corpus=${corpus} error=${error} busy=${busy} />
    </form>`;
}

/** A training is ordered with its reading, and the service has it wait. So the page may be left at once. */
const useReadingAgain = (corpus) =>
  useJob(`reading of ${corpus.id}`, {
    async order(options, fields, trains) {
      const read = await post(`corpora/${corpus.id}/readings`, options);
      const model = trains && (await orderModel(corpus, read.id, fields).catch(unlessReadingFailed));
      return { ...read, modelId: model?.id, typed: trainingFields(fields) };
    },
    onSuccess({ id, modelId, typed }) {
      if (modelId) return go("models", modelId);
      go("corpora", id, typed);
      announce("This is the new reading. The earlier one stays in the list of corpora.");
    },
    async onFailure({ id }) {
      for (const model of await every("models", { corpus_id: id })) {
        if (isActive(model)) await post(`jobs/${model.job_id}/cancel`).catch(() => {});
        await remove(`models/${model.id}`);
      }
      await remove(`corpora/${id}`);
    },
  });

/** The reading's own job tells why it failed, and which choices may help. */
function unlessReadingFailed(error) {
  if (error.status !== 409) throw error;
}

const trainingFields = ({ name, topics, source, categories, label_field, others }) =>
  Object.fromEntries(Object.entries({ name, topics, source, categories, label_field, others }).filter(([, typed]) => typed));

const orderModel = (corpus, corpus_id, fields) =>
  post("models", {
    corpus_id,
    name: fields.name.trim() || corpus.name?.slice(0, 200),
    topics: +fields.topics || null,
    track: true,
    ...categoryOptions(fields),
  });

function Train({ corpus, busy }) {
  const heading = html`<h2>${counted(corpus.documents, "document")} read</h2>`;
  if (!key.mayWrite()) return heading;
  return html`
    <section class="panel stack">
      ${heading}
      <${Categories} corpus=${corpus} />
      <div class="row">
        <label class="inline">Name <${Field} name="name" maxlength="200" placeholder=${nameOf(corpus)} /></label>
        <${TopicCount} />
        <button class="primary" value="train" aria-disabled=${busy}>Find topics</button>
      </div>
    </section>`;
}

function Contents({ corpus, onChange }) {
  if (corpus.status !== "succeeded")
    return html`<${Drop} title="Or drop a repaired file here" onUploaded=${({ id }) => go("corpora", id)} />`;
  return html`<${ColumnTypes} corpus=${corpus} onChange=${onChange} /><${Preview} corpus=${corpus} />`;
}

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
