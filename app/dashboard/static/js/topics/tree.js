// The tree of topics, cut into themes.

import { key } from "../api.js";
import { merging } from "../editing/edits.js";
import { counted, percent } from "../formats.js";
import { useTyping } from "../forms.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { setQuery, useQuery } from "../routes.js";
import { Description, sizeOf, TopicLink, TopicTick } from "./name.js";

export function Tree({ model }) {
  const { themes: asked } = useQuery();
  const tree = useAnswer(`${model.path}/hierarchy`, { themes: asked });
  const sliding = useTyping(asked ?? tree.data?.themes.length, (themes) => setQuery({ themes }));
  return html`<${Loaded} from=${tree}>${({ themes, nodes }) => {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const groups = themes.filter(({ topics }) => topics.length > 1);
    const merge = (themes) =>
      model.edit(themes.map(({ topics }) => merging(topics.map((index) => model.topics[index]))));
    return html`
      <div class="row">
        <label class="inline">Themes <input type="range" min="1" max=${(nodes.length + 1) / 2} ...${sliding} /></label>
        <b>${sliding.value}</b>
        <p class="quiet grow">Topics that are alike share a branch.</p>
        ${groups.length > 0 && key.mayWrite() && html`<button onClick=${() => merge(groups)}>Merge into ${counted(themes.length, "theme")}</button>`}
      </div>
      <div class="columns">
        ${themes.map(
          (theme) => html`
          <section key=${theme.id} class="panel stack tight theme">
            <header class="row apart baseline">
              <h3 class="grow"><bdi>${theme.label}</bdi> <span class="quiet">${percent(theme.size)} of the ${model.topics[0].size_of}</span></h3>
              ${
                theme.topics.length > 1 &&
                key.mayWrite() &&
                html`
                <button class="plain" aria-label=${`Merge the theme ${theme.label}`} onClick=${() => merge([theme])}>Merge</button>`
              }
            </header>
            <${Description} topic=${theme} />
            <ul><${Branch} model=${model} node=${theme} nodes=${byId} /></ul>
          </section>`,
        )}
      </div>`;
  }}<//>`;
}

function Branch({ model, node, nodes }) {
  if (node.children.length) {
    const children = node.children.map(
      (id) => html`<${Branch} model=${model} node=${nodes.get(id)} nodes=${nodes} />`,
    );
    return html`<li class="branch"><ul title=${node.label}>${children}</ul></li>`;
  }
  const topic = model.topics[node.id];
  return html`
    <li class="leaf">
      <${TopicLink} modelId=${model.id} topic=${topic} />
      <span class="quiet">${sizeOf(topic)}</span>
      <${TopicTick} topic=${topic} />
    </li>`;
}
