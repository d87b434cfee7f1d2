// A topic's index, colour and label, wherever it is named.

import { hueOf, tint } from "../palette.js";
import { html } from "../preact.js";
import { link } from "../routes.js";

export const Badge = ({ index, style = tint(hueOf(index)) }) =>
  html`<span class="badge tinted" style=${style}>${index}</span>`;

export const TopicLink = ({ modelId, topic: { index, label }, style }) => html`
  <a class="topic" href=${link("models", modelId, "topics", index)}>
    <${Badge} index=${index} style=${style} /> <bdi>${label}</bdi>
  </a>`;

export const TopicOptions = ({ topics }) =>
  topics.map(({ index, label }) => html`<option key=${index} value=${index}>${index} · ${label}</option>`);

export const largestFirst = (topics) => topics.toSorted((a, b) => b.share - a.share);
