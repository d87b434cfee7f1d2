// A model: its job while it trains, and then its views.

import { get } from "../api.js";
import { counted } from "../formats.js";
import { Compare } from "../improving/compare.js";
import { Improve } from "../improving/improve.js";
import { useMarks } from "../improving/marks.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { Unmade } from "../progress.js";
import { isActive, useAnswer, useLoaded } from "../requests.js";
import { link } from "../routes.js";
import { Documents } from "../tagging/documents.js";
import { Paste } from "../tagging/paste.js";
import { Topics } from "../topics/list.js";
import { TopicMap } from "../topics/map.js";
import { Trends } from "../topics/trends.js";
import { Exports } from "./exports.js";
import { Trained, Training } from "./training.js";

const VIEWS = [
  { name: "topics", title: "Topics", View: Topics },
  { name: "tag", title: "Tag text", View: Paste },
  { name: "documents", title: "Documents", View: Documents, needsCorpus: true },
  { name: "map", title: "Map", View: TopicMap },
  { name: "trends", title: "Trends", View: Trends, needsCorpus: true },
  { name: "improve", title: "Improve", View: Improve, needsCorpus: true },
  { name: "compare", title: "Compare", View: Compare },
  { name: "export", title: "Export", View: Exports },
  { name: "training", title: "Training", View: Trained, needsCorpus: true },
];

export function ModelPage({ id, route }) {
  const loading = useAnswer(`models/${id}`);
  const body = (model) => {
    if (isActive(model)) return html`<${Training} model=${model} onEnd=${loading.reload} />`;
    if (model.status === "succeeded") return html`<${Views} trained=${model} route=${route} />`;
    return html`<${Unmade} product=${model} />`;
  };
  return html`<${Loaded} from=${loading}>${(model) => html`<${Heading} ...${model} />${body(model)}`}<//>`;
}

function Heading({ id, name, corpus_id, options, figures: { words, documents } }) {
  const size = words && `${counted(options.topics, "topic")} · ${counted(words, "word")} · `;
  const corpus = documents ? counted(documents, "document") : "Its corpus";
  return html`
    <header class="row apart baseline">
      <h1>${name ?? id}</h1>
      <p class="quiet">
        ${size}${corpus_id ? html`<a href=${link("corpora", corpus_id)}>${corpus}</a>` : "imported"}
      </p>
    </header>`;
}

/** Each view gets the model with its `path`, `topics`, `quality`, `corpus` and `marks`, and the address's last part. */
function Views({ trained, route: [name, item] }) {
  const path = `models/${trained.id}`;
  const marking = useMarks(trained);
  const parts = useLoaded(() => loadParts(path, trained.corpus_id), [path]);
  const views = VIEWS.filter(({ needsCorpus }) => trained.corpus_id || !needsCorpus);
  const current = views.find((view) => view.name === name) ?? views[0];
  return html`
    <nav class="tabs" aria-label="Views of the model">
      ${views.map(
        (view) => html`
        <a href=${link("models", trained.id, view.name)} aria-current=${view === current && "page"}>${view.title}</a>`,
      )}
    </nav>
    <${Loaded} from=${parts}>${(loaded) => html`
      <${current.View} item=${item} model=${{ ...trained, ...loaded, ...marking, path, reload: parts.reload }} />`}
    <//>`;
}

async function loadParts(path, corpusId) {
  const [topics, quality, corpus] = await Promise.all([
    get(`${path}/topics`),
    corpusId && get(`${path}/quality`),
    corpusId && get(`corpora/${corpusId}`),
  ]);
  const judged = (topic) => ({ ...topic, findings: quality?.topics[topic.index].findings ?? [] });
  return { topics: topics.items.map(judged), quality, corpus };
}
