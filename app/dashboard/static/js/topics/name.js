// A topic's index, colour, label, words and size, wherever it is named.

import { key } from "../api.js";
import { counted, finePercent } from "../formats.js";
import { Tick } from "../forms.js";
import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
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
  key.mayWrite() && html`<${Tick} name="chosen" value=${`${index}`} aria-label=${`Choose topic ${index}`} />`;

/** Its best phrases, and then the words that those lack. */
export function Terms({ topic }) {
  const phrases = topic.phrases.slice(0, SHOWN_PHRASES).map(({ phrase }) => phrase);
  const said = new Set(phrases.join(" ").toLowerCase().split(" "));
  const words = topic.words.map(({ word }) => word).filter((word) => !said.has(word.toLowerCase()));
  return html`<p class="words" dir="auto">${[...phrases, ...words].join(", ")}</p>`;
}

export const Description = ({ topic: { summary, description } }) =>
  (summary || description) && html`<p class="description" dir="auto">${summary ?? `“${readable(description)}”`}</p>`;

export const titleOf = ({ index, label }) => `${index} · ${label}`;

export const topicOptions = (topics) => topics.map((topic) => [topic.index, titleOf(topic)]);

/** A topic's size: the documents that mention it or, where those are unknown or too few, its words. */
export const sizeOf = ({ documents, size, size_of }) =>
  size_of === "words" ? `${finePercent(size)} of the words` : counted(documents, "document");

export const largestFirst = (topics) => topics.toSorted((a, b) => b.size - a.size || b.share - a.share);
