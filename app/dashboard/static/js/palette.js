// Topics' colours. Eight hues are as many as can be told apart, so a topic's index always stands beside its colour.

const YELLOW = 98;
const HUES = [250, 55, 150, 345, 195, YELLOW, 298, 20];
const FINER_HUES = Array.from({ length: 72 }, (_, step) => 1 + 5 * step);

// Yellow turns to olive at the others' lightness.
const lightness = (hue) => (hue === YELLOW ? 0.82 : 0.7);

export const hueOf = (topic) => HUES[topic % HUES.length];

/** A different hue for each topic of a list. The first ones get the eight, where possible their usual one. */
export function distinctHues(topics) {
  const hues = new Map();
  const first = topics.slice(0, HUES.length);
  const isFree = (hue) => ![...hues.values()].includes(hue);
  for (const topic of first) if (isFree(hueOf(topic))) hues.set(topic, hueOf(topic));
  for (const topic of topics.filter((topic) => !hues.has(topic))) {
    hues.set(topic, farthest(hues.size < HUES.length ? HUES : FINER_HUES, [...hues.values()]));
  }
  return hues;
}

function farthest(hues, taken) {
  const room = (hue) => Math.min(...taken.map((other) => 180 - Math.abs(180 - Math.abs(hue - other))));
  const rooms = hues.map(room);
  return hues[rooms.indexOf(Math.max(...rooms))];
}

/** The style that colours an element of class `tinted`; grey without a hue. */
export const tint = (hue) => ({ "--hue": hue ?? 0, "--chroma": hue ? 1 : 0, "--lightness": lightness(hue) });

export const paint = (hue, opacity = 1) => `oklch(${lightness(hue)} 0.15 ${hue} / ${opacity})`;
