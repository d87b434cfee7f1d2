// Text that is tagged as it is typed.

import { get } from "../api.js";
import { Loaded, Problem } from "../notices.js";
import { html, useEffect, useState } from "../preact.js";
import { useAction, useLoaded } from "../requests.js";
import { readText } from "./reading.js";
import { Tagged } from "./tagged.js";

const [PAUSE_MS, EXAMPLE_TOPICS] = [200, 3];

// The text outlives the view, so that it can be tried on another model.
let draft = "";

export function Paste({ model }) {
  const [text, setText] = useState(draft);
  const [settled, setSettled] = useState(draft);
  const reading = useLoaded(
    () => (settled.trim() ? readText(model, settled.toWellFormed()) : null),
    [settled],
  );
  const example = useAction(async () => setText(await mixPassages(model)));
  useEffect(() => {
    draft = text;
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return html`
    <div class="stack tight">
      <div class="row apart">
        <label for="text">Text to tag</label>
        ${model.corpus && html`<button class="plain" onClick=${example.run}>Try passages from the corpus</button>`}
      </div>
      <textarea id="text" rows="4" dir="auto" value=${text} onInput=${(event) => setText(event.target.value)}
        placeholder="Paste or type anything. Each word gets the topic that its neighbours suggest."></textarea>
    </div>
    <${Problem} error=${example.error} />
    <${Loaded} from=${reading}>${(data) => data && html`<${Tagged} model=${model} reading=${data} />`}<//>`;
}

/** The best passages of a few topics, drawn at random. */
async function mixPassages({ path, topics }) {
  const drawn = topics
    .map(({ index, share }) => ({ index, lot: share * Math.random() }))
    .sort((a, b) => b.lot - a.lot);
  const answers = drawn
    .slice(0, EXAMPLE_TOPICS)
    .map(({ index }) => get(`${path}/topics/${index}/passages`, { limit: 1 }));
  return (await Promise.all(answers)).flatMap(({ items }) => items.map(({ text }) => `${text}.`)).join("\n");
}
