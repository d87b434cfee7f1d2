// A word's topics across the corpus, with an example of each.

import { directionOf } from "../formats.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
import { useAnswer } from "../requests.js";
import { Share } from "./share.js";

export function Senses({ model, reading, word }) {
  const senses = useAnswer(`${model.path}/words/${encodeURIComponent(word)}`, { limit: 3, offsets: "utf16" });
  return html`
    <section class="stack senses" aria-live="polite">
      <h3>“<bdi>${word}</bdi>” in the corpus</h3>
      <${Loaded} from=${senses}>${({ topics }) =>
        topics.map(
          ({ topic, p, example }) => html`
        <div class="stack tight tinted" style=${reading.tintOf(topic)}>
          <${Share} topic=${model.topics[topic]} share=${p} style=${reading.tintOf(topic)} />
          ${example && html`<${Example} ...${example} />`}
        </div>`,
        )}
      <//>
    </section>`;
}

function Example({ text, start, word_start, word_end }) {
  const [from, to] = [word_start - start, word_end - start];
  return html`
    <p class="excerpt" dir=${directionOf(text)}>
      ${readable(text.slice(0, from))}<mark>${readable(text.slice(from, to))}</mark>${readable(text.slice(to))}
    </p>`;
}
