// What is said for and against a topic.

import { get } from "../api.js";
import { count } from "../formats.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";

const NEUTRAL_BAND = 0.25;
const TITLES = { negative: "Complaint", positive: "Praise", neutral: "Neutral" };

/** A sentiment from −1 to 1 by the name that the filters give it; null if the model reads none. */
export function sideOf(sentiment) {
  if (sentiment == null) return null;
  return Math.abs(sentiment) <= NEUTRAL_BAND ? "neutral" : sentiment < 0 ? "negative" : "positive";
}

export const Opinion = ({ side }) => side && html`<span class=${`opinion ${side}`}>${TITLES[side]}</span>`;

export const hasOpinions = (model) => !!(model.corpus && model.sentiment?.value);

/** For each topic, the `documents` that mention it, and the `positive` and `negative` ones among them. */
export const useOpinions = (model) =>
  useLoaded(async () => (hasOpinions(model) ? (await get(`${model.path}/sentiment`)).items : []), [model.path]);

/** The documents that fault and praise a topic, each a link to them. */
export function Opinions({ model, counts: { index, negative, positive } }) {
  const side = (sentiment, documents, verb) => html`
    <a class=${`opinion ${sentiment}`} href=${link("models", model.id, "documents", { mentions: index, sentiment })}>
      ${count(documents)} ${verb}${documents === 1 && "s"}
    </a>`;
  return html`<p class="row">${side("negative", negative, "complain")}${side("positive", positive, "praise")}</p>`;
}
