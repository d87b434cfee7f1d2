// The lists of models and of corpora.

import { DeleteButton } from "./deleting.js";
import { contentsOf, moment, nameOf } from "./formats.js";
import { Descent, Source } from "./models/origin.js";
import { Pages } from "./pages.js";
import { html } from "./preact.js";
import { link } from "./routes.js";

const PAGE = 10;
const STATUS = {
  succeeded: "Ready",
  queued: "Waiting",
  running: "Running",
  failed: "Failed",
  cancelled: "Cancelled",
};

export const Models = ({ query, none }) => html`
  <${Pages} name="models" path="models" query=${query} limit=${PAGE}>${(models, reload) =>
    models.length === 0
      ? html`<p class="quiet">${none}</p>`
      : html`
    <ul class="panel rows shelf" aria-label="Models">
      ${models.map(
        (model) => html`
        <${Item} key=${model.id} kind="models" item=${model} onDeleted=${reload}>
          <p class="quiet"><${Source} model=${model} /></p>
          <p class="quiet"><${Descent} model=${model} /></p>
        <//>`,
      )}
    </ul>`}
  <//>`;

export const Corpora = ({ name }) => html`
  <${Pages} name="corpora" path="corpora" query=${{ name }} limit=${PAGE}>${(corpora, reload) =>
    corpora.length > 0 &&
    html`
    <h2>Corpora</h2>
    <ul class="panel rows shelf" aria-label="Corpora">
      ${corpora.map(
        (corpus) => html`
        <${Item} key=${corpus.id} kind="corpora" item=${corpus} onDeleted=${reload}>
          <p class="quiet">${contentsOf(corpus)}</p>
        <//>`,
      )}
    </ul>`}
  <//>`;

const Item = ({ kind, item, onDeleted, children }) => html`
  <li>
    <div><a href=${link(kind, item.id)}><b><bdi>${nameOf(item)}</bdi></b></a>${children}</div>
    <div class="row">
      <span>${STATUS[item.status]}</span>
      <span class="quiet">${moment(item.created_at)}</span>
      <${DeleteButton} kind=${kind} item=${item} onDone=${onDeleted} />
    </div>
  </li>`;
