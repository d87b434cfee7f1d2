// The card that shows one token's p(t|i).

import { html, useLayoutEffect, useRef } from "../preact.js";
import { readable } from "../readable.js";
import { Share } from "./share.js";

const [GAP, NEGLIGIBLE] = [8, 0.005];

export function Distribution({ model, reading, token, element }) {
  const card = useRef();
  useLayoutEffect(() => place(card.current, element), [element]);
  const form = readable(reading.text.slice(token.start, token.end));
  return html`
    <div id="distribution" class="distribution" role="tooltip" ref=${card}>
      <p>
        <strong>${form}</strong>
        ${form.toLowerCase() !== token.word && html` <span class="quiet">as ${token.word}</span>`}
      </p>
      ${token.topics.map(
        (topic, rank) =>
          (!rank || token.p[rank] >= NEGLIGIBLE) &&
          html`
        <${Share} topic=${model.topics[topic]} share=${token.p[rank]} style=${reading.tintOf(topic)} />`,
      )}
    </div>`;
}

/** Under the word, or over it at the foot of the window, and never beyond the text's sides. */
function place(card, element) {
  const [word, frame] = [element, card.offsetParent].map((each) => each.getBoundingClientRect());
  const fitsUnder = word.bottom + GAP + card.offsetHeight < innerHeight;
  const left = Math.max(0, Math.min(word.left - frame.left - 2 * GAP, frame.width - card.offsetWidth));
  const top = (fitsUnder ? word.bottom + GAP : word.top - GAP - card.offsetHeight) - frame.top;
  Object.assign(card.style, { left: `${left}px`, top: `${top}px` });
}
