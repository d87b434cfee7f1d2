// From a model and what the user wants changed to the request that trains its successor.

import { marked } from "./marks.js";

const GUIDANCE = ["keep", "avoid", "seed_words"];

const words = (text) => text.split(/[\s,;、，]+/).filter(Boolean);

/** The form's fields for a model, as it was trained. */
export function fieldsOf({ name, options }) {
  const seeds = options.regularizers
    .filter(({ name }) => name === "seed_words")
    .flatMap(({ words }) => words);
  return {
    name: nextName(name ?? "model"),
    topics: options.topics,
    seeds: seeds.map((words) => words.join(", ")).join("\n"),
    stopWords: options.vocabulary.extra_stop_words.join(", "),
  };
}

/** "reviews.csv" is followed by "reviews.csv (2)", and that by "reviews.csv (3)". */
function nextName(name) {
  const [, stem, round = 1] = name.match(/^(.*?)(?: \((\d+)\))?$/s);
  return `${stem.slice(0, 190)} (${+round + 1})`;
}

export function retraining(model, { name, topics, seeds, stopWords }) {
  const { options } = model;
  return {
    ...options,
    corpus_id: model.corpus_id,
    name,
    topics: +topics,
    // A smaller model has no room for every index and label.
    replaces: +topics >= options.topics ? model.id : null,
    continue_from: null,
    track: true,
    vocabulary: { ...options.vocabulary, extra_stop_words: words(stopWords) },
    regularizers: [...standing(options), ...guidance(model, +topics, seeds)],
  };
}

/** The regularizers that go on as before. Their topics are dealt out afresh. */
const standing = ({ regularizers }) =>
  regularizers
    .filter(({ name }) => !GUIDANCE.includes(name))
    .map(({ topics, ...rest }) => (rest.name === "background" ? { ...rest, count: topics.length } : rest));

function guidance(model, topics, seeds) {
  const [good, bad] = ["good", "bad"].map((verdict) => marked(model, verdict).map(({ index }) => index));
  const places = good.every((index) => index < topics) ? good : [...good.keys()];
  const lists = seeds
    .split("\n")
    .map(words)
    .filter((list) => list.length);
  return [
    good.length && { name: "keep", model_id: model.id, source_topics: good, topics: places },
    bad.length && { name: "avoid", model_id: model.id, source_topics: bad },
    lists.length && { name: "seed_words", words: lists },
  ].filter(Boolean);
}
