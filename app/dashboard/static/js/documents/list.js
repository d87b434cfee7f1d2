// The corpus's documents: searched and filtered, as a list or a map.

import { address, post } from "../api.js";
import { Dock } from "../dock.js";
import { Download } from "../download.js";
import { Excerpt } from "../excerpt.js";
import { counted, day, percent } from "../formats.js";
import { submitted, Switch, Tick } from "../forms.js";
import { Loaded } from "../notices.js";
import { Pages } from "../pages.js";
import { html } from "../preact.js";
import { useAnswer, useLoaded } from "../requests.js";
import { go, link, useQuery, useQueryList } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { Document } from "./document.js";
import { Filters, useFilters } from "./filters.js";
import { DocumentMap } from "./map.js";

const [PAGE, MATCHES, SNIPPET_CHARACTERS] = [20, 50, 200];
const LAYOUTS = [
  ["list", "List"],
  ["map", "Map"],
];

export function Documents({ model, item }) {
  const { layout } = useQuery();
  const { filters, like } = useFilters();
  const chosen = useQueryList("chosen");
  if (item) return html`<${Document} key=${item} model=${model} id=${item} />`;
  const Layout = layout === "map" ? DocumentMap : like ? Matches : Listing;
  return html`
    <${Filters} model=${model} />
    <div class="row">
      <${Switch} name="layout" label="Layout" options=${LAYOUTS} />
      <div class="row grow">
        ${like ? html`<p class="quiet">The ${MATCHES} closest by words, topics and meaning</p>` : html`<${Total} model=${model} filters=${filters} />`}
      </div>
      <form class="row joined" onSubmit=${submitted(({ id }) => go("models", model.id, "documents", id))}>
        <input name="id" size="12" aria-label="Document id" placeholder="Document id" required /><button>Open</button>
      </form>
    </div>
    <${Layout} model=${model} filters=${filters} like=${like} />
    ${
      chosen.length > 0 &&
      html`
      <${Dock} about=${`${counted(chosen.length, "document")} chosen`}>
        <button onClick=${() => model.edit([{ op: "add", document_ids: chosen }])}>Add a topic like these</button>
      <//>`
    }`;
}

function Total({ model, filters }) {
  const { data, stale } = useAnswer(`${model.path}/sizes`, filters);
  if (!data || stale) return null;
  return html`
    <p class="quiet" role="status">${counted(data.documents, "document")}</p>
    ${
      data.documents > 0 &&
      html`
      <${Download} class="plain" url=${address(`${model.path}/exports/theta`, { ...filters, format: "xlsx" })}>Save for Excel<//>`
    }`;
}

const Listing = ({ model, filters }) => html`
  <${Pages} path=${`${model.path}/documents`} query=${filters} limit=${PAGE}>${(items) => html`
    <${Summaries} model=${model} documents=${items} tickable />`}
  <//>`;

function Matches({ model, filters, like }) {
  const matches = useLoaded(
    () => post(`${model.path}/similar`, { ...like, limit: MATCHES }, filters),
    [like, filters],
  );
  return html`<${Loaded} from=${matches}>${({ items }) => html`<${Summaries} model=${model} documents=${items} tickable />`}<//>`;
}

export function Summaries({ model, documents, tickable }) {
  if (documents.length === 0) return html`<p class="panel">No document matches.</p>`;
  const summary = ({ id, snippet, date, topic, theta }) => html`
    <li key=${id}>
      <a href=${link("models", model.id, "documents", id)}>
        <span class="quiet"><bdi>${id}</bdi>${date && ` · ${day(date)}`}</span>
        <${Excerpt} text=${snippet} length=${SNIPPET_CHARACTERS} />
      </a>
      <div class="leaf">
        ${
          topic === null
            ? html`<i class="quiet">${theta ? "No topic" : "No known word"}</i>`
            : html`<${TopicLink} modelId=${model.id} topic=${model.topics[topic]} /><span class="quiet">${percent(theta[topic])}</span>`
        }
        ${tickable && html`<${Tick} name="chosen" value=${id} aria-label=${`Choose document ${id}`} />`}
      </div>
    </li>`;
  return html`<ul class="panel rows documents">${documents.map(summary)}</ul>`;
}
