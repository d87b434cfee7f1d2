// A topic's index, colour, label, words and size, wherever it is named.

import { count, counted, finePercent } from "../formats.js";
import { Tick } from "../forms.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { link } from "../routes.js";

const SHOWN_PHRASES = 3;

export const Badge = ({ index, style = tint(hueOf(index)) }) =>
  html`<span class="badge tinted" style=${style}>${index}</span>`;

export const TopicLink = ({
  modelId,
  topic: { index, label },
  style,
  href = link("models", modelId, "topics", index),
}) => html`
  <a class="topic" href=${href}><${Badge} index=${index} style=${style} /> <bdi>${label}</bdi></a>`;

export const TopicTick = ({ topic: { index } }) =>
  html`<${Tick} name="chosen" value=${`${index}`} aria-label=${`Choose topic ${index}`} />`;

/** Its best phrases, and then the words that those lack. */
export function Terms({ topic }) {
  const phrases = topic.phrases.slice(0, SHOWN_PHRASES).map(({ phrase }) => phrase);
  const said = new Set(phrases.join(" ").toLowerCase().split(" "));
  const words = topic.words.map(({ word }) => word).filter((word) => !said.has(word.toLowerCase()));
  return html`<p class="words" dir="auto">${[...phrases, ...words].join(", ")}</p>`;
}

export const titleOf = ({ index, label }) => `${index} · ${label}`;

export const topicOptions = (topics) => topics.map((topic) => [topic.index, titleOf(topic)]);

/** An imported model counts no documents, and has only its shares of words. */
export const weightOf = ({ documents, share }) => documents ?? share;

export const sizeOf = ({ documents, share }) =>
  documents === null ? `${finePercent(share)} of the words` : counted(documents, "document");

export const largestFirst = (topics) =>
  topics.toSorted((a, b) => weightOf(b) - weightOf(a) || b.share - a.share);

/** The documents that have no topic, by reason. */
export const whyNoTopic = ({ noTopicReasons: { no_answer, no_words, unlike_every_topic } }) =>
  (no_answer ? `${count(no_answer)} with no answer, ` : "") +
  `${count(no_words)} with no words to go by, and ${count(unlike_every_topic)} unlike every topic`;
