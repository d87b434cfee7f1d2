// The text itself: segment by segment, and word by word.

import { directionOf, percent } from "../formats.js";
import { html } from "../preact.js";
import { TopicLink } from "../topics/name.js";

/** The text from its `first` known token to before its `last`. With `only`, the words of other topics fade. */
export function Segments({ model, reading: { text, tokens, segments, tintOf }, first, last, only, passage }) {
  const [shownStart, shownEnd] = [first && (tokens[first]?.start ?? 0), tokens[last]?.start ?? text.length];
  let next = first;

  /** The text between two offsets, with its tokens coloured. `own` is the topic of its segment. */
  function words(start, end, own) {
    const pieces = [];
    for (; next < tokens.length && tokens[next].start < end; next++) {
      const {
        topics: [topic],
        p: [p],
        ...token
      } = tokens[next];
      pieces.push(
        text.slice(start, token.start),
        html`<mark class=${only === null || only === topic ? "tinted" : "tinted faded"}
          style=${{ ...tintOf(topic), "--p": p }} data-token=${next} data-stray=${topic !== own && topic}
          tabindex=${next === first ? 0 : -1} aria-describedby="distribution">${text.slice(token.start, token.end)}</mark>`,
      );
      start = token.end;
    }
    return [...pieces, text.slice(start, end)];
  }

  function prose(segment) {
    const [start, end] = trimmed(text, Math.max(segment.start, shownStart), Math.min(segment.end, shownEnd));
    const [from, to] = [passage?.start, passage?.end].map((offset = end) =>
      Math.min(Math.max(offset, start), end),
    );
    return html`
      <p class="prose" dir=${directionOf(text.slice(start, end))}>
        ${words(start, from, segment.topic)}
        ${from < to && html`<span class="passage">${words(from, to, segment.topic)}</span>`}
        ${words(Math.max(from, to), end, segment.topic)}
      </p>`;
  }

  return segments
    .filter(({ start, end }) => start < shownEnd && end > shownStart)
    .map(
      (segment) => html`
    <section class="segment tinted" style=${tintOf(segment.topic)}>
      <header>
        <${TopicLink} modelId=${model.id} topic=${model.topics[segment.topic]} style=${tintOf(segment.topic)} />
        <span class="quiet">${percent(segment.confidence)} of its words</span>
      </header>
      ${prose(segment)}
    </section>`,
    );
}

/** The offsets of a span without the white space at its ends. */
function trimmed(text, start, end) {
  const span = text.slice(start, end);
  return [end - span.trimStart().length, start + span.trimEnd().length];
}
