// The text itself: segment by segment, and word by word.

import { percent } from "../formats.js";
import { html } from "../preact.js";
import { TopicLink } from "../topics/name.js";

/** The text up to its `limit`-th known token. With `only`, the words of other topics fade. */
export function Segments({ model, reading: { text, tokens, segments, tintOf }, limit, only }) {
  const shownEnd = tokens[limit]?.start ?? text.length;
  let next = 0;

  function words({ start, end, topic: own }) {
    const pieces = [];
    for (; next < tokens.length && tokens[next].start < end; next++) {
      const {
        topics: [topic],
        p: [p],
        ...token
      } = tokens[next];
      const between = text.slice(start, token.start);
      pieces.push(
        pieces.length ? between : between.trimStart(),
        html`<mark class=${only === null || only === topic ? "tinted" : "tinted faded"}
          style=${{ ...tintOf(topic), "--p": p }} data-token=${next} data-stray=${topic !== own && topic}
          tabindex=${next ? -1 : 0} aria-describedby="distribution">${text.slice(token.start, token.end)}</mark>`,
      );
      start = token.end;
    }
    return [...pieces, text.slice(start, end).trimEnd()];
  }

  return segments
    .filter(({ start }) => start < shownEnd)
    .map(
      (segment) => html`
    <section class="segment tinted" style=${tintOf(segment.topic)}>
      <header>
        <${TopicLink} modelId=${model.id} topic=${model.topics[segment.topic]} style=${tintOf(segment.topic)} />
        <span class="quiet">${percent(segment.confidence)} sure</span>
      </header>
      <p class="prose" dir="auto">${words({ ...segment, end: Math.min(segment.end, shownEnd) })}</p>
    </section>`,
    );
}
