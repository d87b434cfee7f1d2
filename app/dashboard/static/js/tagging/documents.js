// The corpus's documents, which open in the tagged view.

import { cell, percent, shortened } from "../formats.js";
import { submitted } from "../forms.js";
import { Loaded } from "../notices.js";
import { Pages } from "../pages.js";
import { html, useState } from "../preact.js";
import { useLoaded } from "../requests.js";
import { go, link } from "../routes.js";
import { TopicLink, TopicOptions } from "../topics/name.js";
import { readDocument } from "./reading.js";
import { Tagged } from "./tagged.js";

const [SHOWN_FIELDS, SNIPPET_CHARACTERS] = [8, 200];

export function Documents({ model, item }) {
  const [topic, setTopic] = useState("");
  // The list is only hidden while a document is open, so that it keeps its page.
  return html`
    ${item && html`<${Document} key=${item} model=${model} id=${item} />`}
    <div class="stack loose" hidden=${!!item}>
      <div class="row apart">
        <label class="inline">Mostly about
          <select value=${topic} onChange=${(event) => setTopic(event.target.value)}>
            <option value="">any topic</option>
            <${TopicOptions} topics=${model.topics} />
          </select>
        </label>
        <form class="row" onSubmit=${submitted(({ id }) => go("models", model.id, "documents", id))}>
          <input name="id" aria-label="Document id" placeholder="Document id" required /><button>Open</button>
        </form>
      </div>
      <${Pages} key=${topic} path=${`${model.path}/documents`} query=${{ topic }} limit="20">${(items) =>
        items.length
          ? html`<ul class="panel documents">${items.map((each) => html`<${Summary} model=${model} ...${each} />`)}</ul>`
          : html`<p class="quiet">No document is mostly about this topic.</p>`}
      <//>
    </div>`;
}

const Summary = ({ model, id, snippet, date, topic, theta }) => html`
  <li>
    <a href=${link("models", model.id, "documents", id)}>
      <span class="quiet">${id}${date && ` · ${date.slice(0, 10)}`}</span>
      <p class="excerpt" dir="auto">${shortened(snippet, SNIPPET_CHARACTERS)}</p>
    </a>
    ${
      topic === null
        ? html`<span class="quiet">No known word</span>`
        : html`
      <div class="row apart">
        <${TopicLink} modelId=${model.id} topic=${model.topics[topic]} />
        <span class="quiet">${percent(theta[topic])}</span>
      </div>`
    }
  </li>`;

function Document({ model, id }) {
  const reading = useLoaded(() => readDocument(model, id), [id]);
  const fields = Object.entries(reading.data?.meta ?? {}).slice(0, SHOWN_FIELDS);
  return html`
    <header class="row baseline">
      <h2>Document <bdi>${id}</bdi></h2>
      ${fields.map(([name, value]) => html`<span class="quiet">${name}: <b>${shortened(cell(value), 80)}</b></span>`)}
    </header>
    <${Loaded} from=${reading}>${(data) => html`<${Tagged} model=${model} reading=${data} />`}<//>`;
}
