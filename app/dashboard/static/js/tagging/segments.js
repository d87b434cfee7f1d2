// The text itself: segment by segment, and word by word.

import { Move } from "../editing/move.js";
import { directionOf, percent } from "../formats.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
import { TopicLink } from "../topics/name.js";
import { Opinion, sideOf } from "../topics/opinions.js";

/** The text from its `first` known token to before its `last`. With `only`, the words of other topics fade. */
export function Segments({ model, reading, first, last, only, passage }) {
  const { text, tokens, segments, tintOf } = reading;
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
        readable(text.slice(start, token.start)),
        html`<mark class=${only === null || only === topic ? "tinted" : "tinted faded"}
          style=${{ ...tintOf(topic), "--p": p }} data-token=${next} data-stray=${topic !== own && topic}
          tabindex=${next === first ? 0 : -1} aria-describedby="distribution">${readable(text.slice(token.start, token.end))}</mark>`,
      );
      start = token.end;
    }
    return [...pieces, readable(text.slice(start, end))];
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
      <header><${About} model=${model} reading=${reading} segment=${segment} /></header>
      ${prose(segment)}
    </section>`,
    );
}

function About({ model, reading: { id, text, tintOf }, segment: { topic, confidence, mention } }) {
  if (topic === null) return html`<i class="quiet">No topic</i>`;
  const codePoints = (offset) => [...text.slice(0, offset)].length;
  const place = () => [{ document_id: id, start: codePoints(mention.start), end: codePoints(mention.end) }];
  return html`
    <${TopicLink} modelId=${model.id} topic=${model.topics[topic]} style=${tintOf(topic)} />
    <span class="quiet row">
      ${mention ? html`<${Opinion} side=${sideOf(mention.sentiment)} />` : `${percent(confidence)} of its words`}
      ${mention && id !== null && html`<${Move} model=${model} ids=${[id]} findMentions=${place} />`}
    </span>`;
}

/** The offsets of a span without the white space at its ends. */
function trimmed(text, start, end) {
  const span = text.slice(start, end);
  return [end - span.trimStart().length, start + span.trimEnd().length];
}
