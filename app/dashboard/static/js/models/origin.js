// What tells models apart: the corpus and column that each was trained on, and its descent.

import { get } from "../api.js";
import { contentsOf, counted, nameOf, shortened } from "../formats.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";

const ORIGINS = { edited: "Edited from", replaced: "Trained again from", continued: "Trained further from" };

export function Source({ model: { corpus_id }, linked }) {
  const corpus = useLoaded(() => corpus_id && get(`corpora/${corpus_id}`), [corpus_id]).data;
  if (!corpus) return corpus_id ? "…" : "No corpus";
  const name = html`<bdi>${nameOf(corpus)}</bdi>`;
  return html`${linked ? html`<a href=${link("corpora", corpus_id)}>${name}</a>` : name} · ${contentsOf(corpus)}`;
}

export function Descent({ model: { name, origin, parent_id, changes, options } }) {
  const parent = useLoaded(() => parent_id && get(`models/${parent_id}`), [parent_id]).data;
  if (!ORIGINS[origin]) {
    const size = options.topics ? ` with ${counted(options.topics, "topic")}` : "";
    return `${origin === "imported" ? "Imported" : "Trained"}${size}`;
  }
  const from = parent && parent.name !== name ? `“${nameOf(parent)}”` : "an earlier version";
  return `${ORIGINS[origin]} ${from}. ${shortened(changes.map(({ text }) => text).join(" "), 160)}`;
}
