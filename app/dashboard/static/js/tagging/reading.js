// A text with what the model makes of it, in the form that the tagged view draws.

import { get, post } from "../api.js";
import { distinctHues, tint } from "../palette.js";

const OPTIONS = { top: 5, offsets: "utf16", layout: "columns" };

export async function readText(model, text) {
  const [{ results }, segments] = await Promise.all([
    post(`${model.path}/tag`, { documents: [text], ...OPTIONS }),
    segment(model, text),
  ]);
  return reading({ ...results[0], text }, segments);
}

export async function readDocument(model, id) {
  // In a path, the ids "." and ".." would mean folders.
  const tagged = await get(`${model.path}/documents/`, { id, ...OPTIONS });
  return reading(tagged, await segment(model, tagged.text));
}

async function segment(model, text) {
  const { results } = await post(`${model.path}/segments`, { documents: [text], offsets: OPTIONS.offsets });
  return results[0].segments;
}

/** `present` lists the topics that the text, a token or a segment has, the largest first. */
function reading({ text, theta, topic, date, meta, columns: { start, end, word, topics, p } }, segments) {
  const tokens = start.map((_, at) => ({
    start: start[at],
    end: end[at],
    word: word[at],
    topics: topics[at],
    p: p[at],
  }));
  const found = [topic, ...topics.map(([best]) => best), ...segments.map(({ topic }) => topic)];
  const present = [...new Set(found)].filter((topic) => topic !== null);
  const hues = distinctHues(present.sort((a, b) => theta?.[b] - theta?.[a]));
  return {
    text: unwrapped(text),
    theta,
    topic,
    date,
    meta,
    tokens,
    segments,
    present,
    tintOf: (topic) => tint(hues.get(topic)),
  };
}

/** A line break in mid-sentence only fitted the text to an old screen. Spaces of the same length keep the offsets. */
const unwrapped = (text) => text.replace(/(?<![\r\n])\r?\n(?=\p{Ll})/gu, (end) => " ".repeat(end.length));
