// The form that retrains a model with the user's marks, seed words and stop words.

import { post } from "../api.js";
import { fieldsIn, submitted } from "../forms.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useAction } from "../requests.js";
import { go, link } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { marked } from "./marks.js";
import { fieldsOf, retraining } from "./retraining.js";

// By model id, what was typed: it outlasts a look at the topics, and a job that fails.
const drafts = new Map();

export function Improve({ model }) {
  const draft = drafts.get(model.id) ?? fieldsOf(model);
  const remember = ({ target }) => drafts.set(model.id, fieldsIn(target.form));
  const training = useAction(async (fields) => {
    const { id } = await post("models", retraining(model, fields));
    go("models", id, "compare", model.id);
  });
  return html`
    <form class="stack loose" onInput=${remember} onSubmit=${submitted(training.run)}>
      <p class="quiet">Retraining makes a new model and shows it beside this one, which stays as it is.</p>
      <div class="halves">
        <${Marked} model=${model} verdict="good" title="Good topics" effect="The new model keeps these." />
        <${Marked} model=${model} verdict="bad" title="Bad topics" effect="The new model steers away from these." />
        <label class="panel"><h2>Seed words</h2>
          <span class="quiet">A line for each topic that you want to see, with a few of its words.</span>
          <textarea name="seeds" rows="4" placeholder=${"refund, invoice, charge\ndelivery, parcel, courier"}
            defaultValue=${draft.seeds}></textarea>
        </label>
        <label class="panel"><h2>Stop words</h2>
          <span class="quiet">Words that say nothing here, to be left out of every topic.</span>
          <textarea name="stopWords" rows="4" placeholder="regards, thanks"
            defaultValue=${draft.stopWords}></textarea>
        </label>
      </div>
      <div class="row">
        <label class="inline">Name <input name="name" required maxlength="200" defaultValue=${draft.name} /></label>
        <label class="inline">Topics
          <input name="topics" type="number" min="1" required defaultValue=${draft.topics} />
        </label>
        <button class="primary" aria-disabled=${training.busy}>Retrain and compare</button>
      </div>
      <${Problem} error=${training.error} />
    </form>`;
}

function Marked({ model, verdict, title, effect }) {
  const topics = marked(model, verdict);
  return html`
    <section class="panel stack tight">
      <h2>${title}</h2>
      <p class="quiet">${effect} Mark them among the <a href=${link("models", model.id, "topics")}>topics</a>.</p>
      ${topics.map(
        (topic) => html`
        <div class="row apart">
          <${TopicLink} modelId=${model.id} topic=${topic} />
          <button type="button" class="plain" aria-label=${`Unmark topic ${topic.index}`}
            onClick=${() => model.toggleMark(topic.index, verdict)}>Unmark</button>
        </div>`,
      )}
    </section>`;
}
