// Erasing a person's documents, after showing them. What is typed may name the person, so no address holds it.

import { post } from "../api.js";
import { Dialog } from "../dialog.js";
import { linesIn } from "../editing/words.js";
import { Excerpt } from "../excerpt.js";
import { count, counted } from "../formats.js";
import { submitted } from "../forms.js";
import { Loaded, Problem } from "../notices.js";
import { html, useRef, useState } from "../preact.js";
import { useAction, useLoaded } from "../requests.js";

const EXAMPLE_CHARACTERS = 200;

export function Erasing({ corpus, onOrdered }) {
  const form = useRef();
  const [request, setRequest] = useState(null);
  const columns = Object.keys(corpus.read_as.column_types ?? {});
  function ask({ column, values }) {
    const wanted = linesIn(values);
    if (wanted.length) setRequest(column ? { meta: { [column]: wanted } } : { ids: wanted });
  }
  function ordered(change) {
    form.current.reset();
    setRequest(null);
    onOrdered(change);
  }
  return html`
    <form class="panel stack" ref=${form} autocomplete="off" onSubmit=${submitted(ask)}>
      <h2>Erase documents</h2>
      <p class="quiet">For example, all that one person wrote. You see them first.</p>
      <label class="inline">Find them by
        <select name="column">
          <option value="">their ids</option>
          ${columns.map((name) => html`<option key=${name} value=${name}>${name}</option>`)}
        </select>
      </label>
      <textarea name="values" rows="2" required aria-label="Ids or values to erase" placeholder="One id or value a line"></textarea>
      <button>Find the documents</button>
    </form>
    ${request && html`<${Confirmation} corpus=${corpus} request=${request} onOrdered=${ordered} onClose=${() => setRequest(null)} />`}`;
}

function Confirmation({ corpus, request, onOrdered, onClose }) {
  const path = `corpora/${corpus.id}/deletions`;
  const found = useLoaded(() => post(`${path}/preview`, request), []);
  const erasing = useAction(() => post(path, request).then(onOrdered));
  const documents = found.data?.documents;
  return html`
    <${Dialog} title=${documents === 0 ? "No document matches" : `Erase ${documents ? counted(documents, "document") : "documents"}?`} onClose=${onClose}>
      <${Loaded} from=${found}>${(answer) => (documents ? html`<${Found} ...${answer} />` : html`<p>A cell or an id must match as a whole.</p>`)}<//>
      <${Problem} ...${erasing} />
      <div class="row">
        <button autofocus onClick=${onClose}>${documents ? "Keep them" : "Close"}</button>
        ${documents > 0 && html`<button class="primary danger" aria-disabled=${erasing.busy} onClick=${() => erasing.run()}>Erase for good</button>`}
      </div>
    <//>`;
}

const Found = ({ documents, not_found, examples }) => html`
  <ul class="rows preview" aria-label="Documents to erase">
    ${examples.map(
      ({ id, text }) => html`<li><div><bdi class="quiet">${id}</bdi><${Excerpt} text=${text} length=${EXAMPLE_CHARACTERS} /></div></li>`,
    )}
    ${documents > examples.length && html`<li class="quiet">and ${count(documents - examples.length)} more</li>`}
  </ul>
  ${not_found > 0 && html`<p class="notice">The corpus lacks ${count(not_found)} of these ids.</p>`}
  <p>
    They leave every answer, quote and export, and the uploaded file is deleted. This cannot be undone. A model that was
    trained on them keeps its counts of their words: to be rid of those, find topics anew and delete the old models.
  </p>`;
