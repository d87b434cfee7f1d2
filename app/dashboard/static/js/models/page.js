// A model: its job while it is made, and then its views.

import { get, patch } from "../api.js";
import { DeleteButton, leaveDeleted } from "../deleting.js";
import { Changes, useEditing } from "../editing/edits.js";
import { counted, nameOf } from "../formats.js";
import { Loaded } from "../notices.js";
import { html, useState } from "../preact.js";
import { Unmade } from "../progress.js";
import { Renamable } from "../renaming.js";
import { isActive, useAnswer, useLoaded } from "../requests.js";
import { useTitle } from "../routes.js";
import { Navigation, viewOf } from "./navigation.js";
import { Source } from "./origin.js";
import { Training } from "./training.js";

export function ModelPage({ id, view, item }) {
  const loading = useAnswer(`models/${encodeURIComponent(id)}`);
  if (!loading.data) return html`<${Titled} /><${Loaded} from=${loading} />`;
  const path = `models/${loading.data.id}`;
  const model = { ...loading.data, path, change: (members) => patch(path, members).then(loading.reload) };
  if (model.status === "succeeded")
    return html`<${Views} trained=${model} view=${viewOf(model, view)} item=${item} />`;
  return html`
    <${Titled} model=${model} />
    <${Heading} model=${model} />
    ${
      isActive(model)
        ? html`<${Training} model=${model} onEnd=${loading.reload} />`
        : html`<${Unmade} product=${model} /><button onClick=${() => history.back()}>Go back</button>`
    }`;
}

function Titled({ model }) {
  useTitle(model && nameOf(model), "Model");
}

const Heading = ({ model }) => html`
  <header class="row apart baseline joined">
    <div class="stack tight">
      <${Renamable} what="model" name=${model.name} save=${(name) => model.change({ name })}>
        <h1><bdi>${nameOf(model)}</bdi></h1>
      <//>
      <p class="quiet">${model.live && `${counted(model.live.length, "topic")} · `}<${Source} model=${model} linked /></p>
    </div>
    <${DeleteButton} kind="models" item=${model} onDone=${() => leaveDeleted(model)} />
  </header>`;

/**
 * Each view gets the address's last part as `item`, and the model with:
 * - `path`, `corpus`, `quality` and `noTopic`, the number of documents that fit no topic;
 * - `topics` by index, and the `live` ones among them;
 * - the functions `change(members)`, `changeTopic(index, members)`, `reloadTopics()` and `edit(edits)`.
 */
function Views({ trained, view, item }) {
  const parts = useLoaded(() => loadParts(trained), []);
  const [changed, setChanged] = useState({});
  async function changeTopic(index, members) {
    const topic = await patch(`${trained.path}/topics/${index}`, members);
    setChanged((changed) => ({ ...changed, [index]: topic }));
  }
  function reloadTopics() {
    setChanged({});
    parts.reload();
  }
  const topics = parts.data?.topics.map((topic) => ({ ...topic, ...changed[topic.index] }));
  const live = topics?.filter(({ retired }) => !retired);
  const editing = useEditing({ ...trained, topics }, view, item);
  const model = { ...trained, ...parts.data, topics, live, changeTopic, reloadTopics, edit: editing.run };
  useTitle(item && view.nameItem?.(model, item), view.title, nameOf(model));
  return html`
    <${Heading} model=${model} />
    <${Changes} model=${model} view=${view} />
    <${Navigation} model=${model} current=${view} item=${item} />
    <${Loaded} from=${parts}>${() => html`<${view.View} model=${model} item=${item} />`}<//>
    ${editing.dialog}`;
}

async function loadParts({ path, corpus_id }) {
  const [topics, quality, corpus] = await Promise.all([
    get(`${path}/topics`),
    corpus_id && get(`${path}/quality`),
    corpus_id && get(`corpora/${corpus_id}`),
  ]);
  const judged = (topic) => ({ ...topic, findings: quality?.topics[topic.index].findings ?? [] });
  return { topics: topics.items.map(judged), noTopic: topics.no_topic, noTopicReasons: topics.no_topic_reasons, quality, corpus };
}
