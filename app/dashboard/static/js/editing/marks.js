// Which topics the user finds good or bad. The next training holds on to the good ones, and drops the bad.

import { key } from "../api.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useAction } from "../requests.js";

const MARKS = { good: "✓ Good", bad: "✕ Bad" };

export function MarkButtons({ model, topic }) {
  const marking = useAction((mark) =>
    model.changeTopic(topic.index, { mark: mark === topic.mark ? null : mark }),
  );
  if (!key.mayWrite()) return topic.mark && html`<span class="quiet">${MARKS[topic.mark]}</span>`;
  return html`
    <span class="marks">
      ${Object.entries(MARKS).map(
        ([mark, title]) => html`
        <button class=${mark} aria-label=${`Topic ${topic.index} is ${mark}`} aria-pressed=${topic.mark === mark}
          onClick=${() => marking.run(mark)}>${title}</button>`,
      )}
    </span>
    <${Problem} ...${marking} />`;
}
