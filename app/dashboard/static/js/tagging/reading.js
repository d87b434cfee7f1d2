// A text with what the model makes of it, in the form that the tagged view draws.

import { get, post } from "../api.js";
import { distinctHues, tint } from "../palette.js";
import { readable } from "../readable.js";

const OPTIONS = { top: 5, offsets: "utf16", layout: "columns" };

export async function readText(model, text) {
  const tagging = post(`${model.path}/tag`, { documents: [text], ...OPTIONS });
  const [{ results }, segments] = await Promise.all([tagging, segment(model, text)]);
  return reading({ ...results[0], text }, segments);
}

export async function readDocument(model, id) {
  // In a path, the ids "." and ".." would mean folders.
  const tagged = await get(`${model.path}/documents/`, { id, ...OPTIONS });
  return reading(tagged, await segment(model, tagged.text));
}

/** A model that reads by clause cuts a text into its mentions instead. */
async function segment(model, text) {
  if (model.unit.value === "clause") return null;
  const { results } = await post(`${model.path}/segments`, { documents: [text], offsets: OPTIONS.offsets });
  return results[0].segments;
}

/** The mentions, stretched over the signs round them, and between them the words that are no mention. */
function segmentsOfMentions(mentions, text) {
  const segments = [];
  const reach = () => segments.at(-1)?.end ?? 0;
  const hasWords = (end) => /[\p{L}\p{N}]/u.test(readable(text.slice(reach(), end)));
  for (const mention of mentions) {
    if (hasWords(mention.start)) segments.push({ start: reach(), end: mention.start, topic: null });
    segments.push({ start: reach(), end: mention.end, topic: mention.topic, mention });
  }
  if (hasWords() || segments.length === 0) segments.push({ start: reach(), topic: null });
  segments.at(-1).end = text.length;
  return segments;
}

/** `present` lists the topics that the text, a token or a segment has, the largest first. */
function reading({ columns: { start, end, word, topics, p }, ...result }, ownSegments) {
  const { text, theta, topic, mentions } = result;
  const segments = ownSegments ?? segmentsOfMentions(mentions, text);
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
    ...result,
    text: unwrapped(text),
    tokens,
    segments,
    present,
    tintOf: (topic) => tint(hues.get(topic)),
  };
}

/** A line break in mid-sentence only fitted the text to an old screen. Spaces of the same length keep the offsets. */
const unwrapped = (text) => text.replace(/(?<![\r\n])\r?\n(?=\p{Ll})/gu, (end) => " ".repeat(end.length));
