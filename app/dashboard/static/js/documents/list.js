// The corpus's documents: searched and filtered, as a list or a map.

import { address, key, post } from "../api.js";
import { Dock } from "../dock.js";
import { Download } from "../download.js";
import { counted } from "../formats.js";
import { submitted, Switch } from "../forms.js";
import { Loaded } from "../notices.js";
import { Pages } from "../pages.js";
import { html } from "../preact.js";
import { useAnswer, useLoaded } from "../requests.js";
import { go, useQuery, useQueryList } from "../routes.js";
import { parsePair, SortChoice, useSort } from "./columns.js";
import { Document } from "./document.js";
import { Filters, useFilters } from "./filters.js";
import { DocumentMap } from "./map.js";
import { MoveDocuments } from "./moving.js";
import { Summaries } from "./summaries.js";

const [PAGE, MATCHES] = [20, 50];
const SAYINGS = { negative: "a complaint about", positive: "praise for", neutral: "a neutral mention of" };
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
  const columns = filters.meta.map((pair) => parsePair(model, pair).name);
  return html`
    <${Filters} model=${model} filters=${filters} />
    <div class="row">
      <${Switch} name="layout" label="Layout" options=${LAYOUTS} />
      ${Layout === Listing && html`<${SortChoice} model=${model} filters=${filters} />`}
      <div class="row grow">${!like && html`<${Total} model=${model} filters=${filters} />`}</div>
      <form class="row joined" onSubmit=${submitted(({ id }) => go("models", model.id, "documents", id))}>
        <input name="id" size="12" aria-label="Document id" placeholder="Document id" required /><button>Open</button>
      </form>
    </div>
    <${Layout} model=${model} filters=${filters} columns=${columns} like=${like} limit=${MATCHES} />
    ${
      chosen.length > 0 &&
      key.mayWrite() &&
      html`
      <${Dock} about=${`${counted(chosen.length, "document")} chosen`}>
        <${MoveDocuments} model=${model} ids=${chosen} filters=${filters} class="button">Move to a topic<//>
        <button onClick=${() => model.edit([{ op: "add", document_ids: chosen }])}>Add a topic like these</button>
      <//>`
    }`;
}

function Total({ model, filters }) {
  const { data, stale } = useAnswer(`${model.path}/sizes`, filters);
  if (!data || stale) return null;
  return html`
    <p class="quiet" role="status">${counted(data.documents, "document")}<${Saying} model=${model} ...${filters} /></p>
    ${
      data.documents > 0 &&
      html`
      <${Download} class="plain" url=${address(`${model.path}/exports/theta`, { ...filters, format: "xlsx" })}>Save for Excel<//>`
    }`;
}

function Saying({ model, mentions, sentiment }) {
  const topic = model.topics[mentions];
  return topic && html` with ${SAYINGS[sentiment] ?? "a mention of"} <b><bdi>${topic.label}</bdi></b>`;
}

function Listing({ model, filters, columns }) {
  const order = useSort(model, filters);
  return html`
    <${Pages} path=${`${model.path}/documents`} query=${{ ...filters, ...order, excerpts: true }} limit=${PAGE}>${(items) => html`
      <${Summaries} model=${model} documents=${items} filters=${filters} columns=${columns.concat(order.sort ?? [])} tickable />`}
    <//>`;
}

function Matches({ model, filters, columns, like, limit }) {
  const matches = useLoaded(
    () => post(`${model.path}/similar`, { ...like, limit }, { ...filters, excerpts: true }),
    [like, filters],
  );
  return html`<${Loaded} from=${matches}>${({ items }) => html`
    ${items.length > 0 && html`<p class="quiet" role="status">${caption(items, like)}</p>`}
    <${Summaries} model=${model} documents=${items} filters=${filters} columns=${columns} tickable />`}
  <//>`;
}

function caption(items, { text }) {
  const closest = `The ${counted(items.length, "closest document")}, best first.`;
  if (!text) return closest;
  return items.some(({ scores }) => scores.words > 0)
    ? `${closest} Put words in quotation marks to count all that have them.`
    : `${closest} None has these words, so they are only close in meaning.`;
}
