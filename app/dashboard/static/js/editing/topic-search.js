import { Dialog } from "../dialog.js";
import { submitted } from "../forms.js";
import { html, useState } from "../preact.js";
import { Badge, largestFirst } from "../topics/name.js";

/** A window that finds one topic by its number, label or words. Enter picks the first. */
export function TopicSearch({ title, topics, onPick, onClose }) {
  const [typed, setTyped] = useState("");
  const found = matching(topics, typed.trim().toLowerCase());
  function pick({ index }) {
    onClose();
    onPick(index);
  }
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      <form class="row joined" onSubmit=${submitted(() => found.length && pick(found[0]))}>
        <input class="grow" aria-label="Find the topic" placeholder="Its name, number or a word" value=${typed}
          onInput=${({ target }) => setTyped(target.value)} />
        <button type="button" onClick=${onClose}>Cancel</button>
      </form>
      <div class="choices">
        ${found.map(
          (topic) => html`
          <button key=${topic.index} class="topic" onClick=${() => pick(topic)}>
            <${Badge} index=${topic.index} /> <bdi>${topic.label}</bdi>
          </button>`,
        )}
        ${found.length === 0 && html`<p class="quiet">No topic matches.</p>`}
      </div>
    <//>`;
}

/** A match of the number comes first, then those of the label, then those of a word. */
function matching(topics, wanted) {
  const has = (text) => text.toLowerCase().includes(wanted);
  const tests = [
    ({ index }) => `${index}` === wanted,
    ({ label }) => has(label),
    ({ words }) => words.some(({ word }) => has(word)),
  ];
  return [...new Set(tests.flatMap((test) => largestFirst(topics).filter(test)))];
}
