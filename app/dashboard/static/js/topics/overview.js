// All topics, as cards, a tree or a map, with the edits of those that are ticked.

import { key } from "../api.js";
import { notesOf, Verdict } from "../checking/review.js";
import { Dock } from "../dock.js";
import { Adding } from "../editing/adding.js";
import { EditButtons } from "../editing/edits.js";
import { counted } from "../formats.js";
import { Switch } from "../forms.js";
import { Warnings } from "../notices.js";
import { html } from "../preact.js";
import { link, setQuery, useQuery, useQueryList } from "../routes.js";
import { Cards } from "./cards.js";
import { TopicMap } from "./map.js";
import { Topic } from "./topic.js";
import { Tree } from "./tree.js";
import { WrittenNames } from "./written.js";

const LAYOUTS = [
  ["cards", "Cards", Cards],
  ["tree", "Tree", Tree],
  ["map", "Map", TopicMap],
];

export function Topics({ model, item }) {
  const { layout, add } = useQuery();
  const ticked = useQueryList("chosen");
  const opened = model.topics[Number.parseInt(item)];
  if (opened) return html`<${Topic} key=${item} model=${model} topic=${opened} />`;

  const [, , Layout] = LAYOUTS.find(([name]) => name === layout) ?? LAYOUTS[0];
  const chosen = model.live.filter(({ index }) => ticked.includes(`${index}`));
  const marks = model.live.filter(({ mark }) => mark).length;
  const notes = notesOf(model);
  // With other summaries come other names of themes, so the tree is then loaded again.
  const written = model.topics.map(({ summary }) => summary).join();
  return html`
    <${Verdict} model=${model}>
      <a href=${link("models", model.id, "review")}>Review it${notes.length > 0 && `, with ${counted(notes.length, "note")}`}</a>
    <//>
    ${!model.verdict && html`<${Warnings} of=${notes} />`}
    <div class="row">
      <${Switch} name="layout" label="Layout" options=${LAYOUTS} />
      <span class="grow"></span>
      ${
        model.corpus &&
        key.mayWrite() &&
        html`
        ${marks > 0 && html`<a href=${link("models", model.id, "review")}>Train again with ${counted(marks, "mark")}</a>`}
        <button aria-expanded=${!!add} onClick=${() => setQuery({ add: add ? null : "words" })}>Add a topic</button>`
      }
    </div>
    ${add && model.corpus && key.mayWrite() && html`<${Adding} model=${model} />`}
    <${WrittenNames} model=${model} />
    <${Layout} key=${written} model=${model} />
    ${
      chosen.length > 0 &&
      key.mayWrite() &&
      html`
      <${Dock} about=${`${counted(chosen.length, "topic")} chosen`}><${EditButtons} model=${model} topics=${chosen} /><//>`
    }`;
}
