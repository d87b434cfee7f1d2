// Which topics the user finds good or bad. The marks stay in this browser until a model is retrained with them.

import { html, useState } from "../preact.js";

const VERDICTS = { good: ["✓", "Good"], bad: ["✕", "Bad"] };

/** `marks` by topic index. Topics that were kept from an earlier model start out as good. */
export function useMarks({ id, options }) {
  const name = `marks of ${id}`;
  const kept = options.regularizers.filter(({ name }) => name === "keep").flatMap(({ topics }) => topics);
  const [marks, setMarks] = useState(
    () => JSON.parse(localStorage.getItem(name)) ?? Object.fromEntries(kept.map((index) => [index, "good"])),
  );
  function toggleMark(index, verdict) {
    const { [index]: before, ...changed } = marks;
    if (before !== verdict) changed[index] = verdict;
    localStorage.setItem(name, JSON.stringify(changed));
    setMarks(changed);
  }
  return { marks, toggleMark };
}

export const marked = (model, verdict) => model.topics.filter(({ index }) => model.marks[index] === verdict);

export const MarkButtons = ({ model, index }) =>
  model.corpus &&
  html`
  <span class="marks">
    ${Object.entries(VERDICTS).map(
      ([verdict, [sign, title]]) => html`
      <button class=${verdict} aria-label=${`Topic ${index} is ${verdict}`}
        aria-pressed=${model.marks[index] === verdict}
        onClick=${() => model.toggleMark(index, verdict)}>${sign} ${title}</button>`,
    )}
  </span>`;
