// A model's line of descent, a comparison with any other model, and how it was trained.

import { every, get } from "../api.js";
import { moment, nameOf } from "../formats.js";
import { Source } from "../models/origin.js";
import { Trained } from "../models/training.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";
import { Compare } from "./compare.js";

const STEPS = {
  trained: "Trained",
  imported: "Imported",
  edited: "Edited",
  replaced: "Trained again",
  continued: "Trained further",
};

export function History({ model }) {
  const family = useLoaded(
    () => Promise.all([get(`${model.path}/history`), every("models", { parent_id: model.id })]),
    [],
  );
  return html`
    <section class="stack">
      <h2>Its line of descent</h2>
      <${Loaded} from=${family}>${([{ items: line }, children]) => html`
        <ol class="panel rows steps">
          ${line.map((step) => html`<${Step} step=${step} action=${step.id !== model.id && "Go back to this"} />`)}
          ${children.toReversed().map((step) => html`<${Step} step=${step} action="Go on to this" />`)}
        </ol>`}
      <//>
    </section>
    <${Compare} model=${model} />
    ${model.corpus && model.origin !== "edited" && html`<${Trained} model=${model} />`}`;
}

const Step = ({ step, action }) => html`
  <li aria-current=${!action}>
    <div>
      <p><b>${STEPS[step.origin]}</b> <span class="quiet">${moment(step.created_at)}</span></p>
      <p class="quiet">“<bdi>${nameOf(step)}</bdi>” · <${Source} model=${step} /></p>
      ${step.changes.map(({ text }) => html`<p>${text}</p>`)}
    </div>
    ${action ? html`<a class="button" href=${link("models", step.id)}>${action}</a>` : html`<b>This model</b>`}
  </li>`;
