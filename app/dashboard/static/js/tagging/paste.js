// Text that is tagged as it is typed.

import { get } from "../api.js";
import { directionOf } from "../formats.js";
import { Field } from "../forms.js";
import { Loaded, Problem, Waiting } from "../notices.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
import { useAction, useLoaded } from "../requests.js";
import { setQuery, useQuery } from "../routes.js";
import { readText } from "./reading.js";
import { Tagged } from "./tagged.js";

const EXAMPLE_TOPICS = 3;

export function Paste({ model }) {
  const { text = "" } = useQuery();
  const reading = useLoaded(() => (text.trim() ? readText(model, text) : null), [text]);
  const examples = useAction(async (field) => {
    const passages = await drawPassages(model);
    setQuery({ text: [field.value.trimEnd(), ...passages].filter(Boolean).join("\n") });
  });
  return html`
    <form class="stack tight">
      <div class="row">
        <label for="text">Text to tag</label>
        <div class="grow">${reading.stale && html`<${Waiting}>Tagging…<//>`}</div>
        ${
          model.corpus &&
          html`
          <button type="button" class="plain" onClick=${({ target }) => examples.run(target.form.text)}>Add passages from the corpus</button>`
        }
      </div>
      <${Field} as="textarea" id="text" name="text" rows="4" dir=${directionOf(text)}
        placeholder=${`Paste or type anything. ${model.sentiment?.value ? "You see its topics, and which it praises or faults." : "Each word gets the topic that its neighbours suggest."}`} />
    </form>
    <${Problem} ...${examples} />
    <${Loaded} from=${reading}>${(data) => data && html`<${Tagged} model=${model} reading=${data} />`}<//>`;
}

/** The best passages of a few topics, drawn at random. */
async function drawPassages({ path, live }) {
  const drawn = live
    .map(({ index, share }) => ({ index, lot: share * Math.random() }))
    .sort((a, b) => b.lot - a.lot);
  const answers = drawn
    .slice(0, EXAMPLE_TOPICS)
    .map(({ index }) => get(`${path}/topics/${index}/passages`, { limit: 1 }));
  return (await Promise.all(answers)).flatMap(({ items }) => items.map(({ text }) => readable(text).replace(/[\p{L}\p{N}]$/u, "$&.")));
}
