// Topics' colours. Eight hues are as many as can be told apart, so a topic's index always stands beside its colour.

const HUES = [250, 60, 148, 345, 195, 100, 298, 22];

export const hueOf = (topic) => HUES[topic % HUES.length];

/** A different hue for each of the first topics of a list, where possible its usual one. */
export function distinctHues(topics) {
  const hues = new Map();
  const shown = topics.slice(0, HUES.length);
  const isFree = (hue) => ![...hues.values()].includes(hue);
  for (const topic of shown) if (isFree(hueOf(topic))) hues.set(topic, hueOf(topic));
  for (const topic of shown) if (!hues.has(topic)) hues.set(topic, HUES.find(isFree));
  return hues;
}

/** The style that colours an element of class `tinted`; grey without a hue. */
export const tint = (hue) => ({ "--hue": hue ?? 0, "--chroma": hue === undefined ? 0 : 1 });

export const paint = (hue, opacity = 1) => `oklch(0.66 0.15 ${hue} / ${opacity})`;
