// Lists as people type them.

const SEPARATORS = /[,;、，]/;

const filled = (parts) => parts.map((part) => part.trim()).filter(Boolean);

export const linesIn = (text) => filled(text.split("\n"));

/** In a line with commas, what stands between two may be a phrase. */
export const wordsIn = (text) =>
  linesIn(text).flatMap((line) => filled(line.split(SEPARATORS.test(line) ? SEPARATORS : /\s/)));
