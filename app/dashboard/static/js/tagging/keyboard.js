// The words of a text are one stop for Tab, and the arrow keys move among them.

export function moveFocus(event) {
  const { target, currentTarget, key } = event;
  const words = [...currentTarget.querySelectorAll("[data-token]")];
  const at = words.indexOf(target);
  const moves = {
    ArrowRight: () => words[at + 1],
    ArrowLeft: () => words[at - 1],
    ArrowDown: () => onNextLine(target, words.slice(at + 1)),
    ArrowUp: () => onNextLine(target, words.slice(0, at).reverse()),
    Home: () => words[0],
    End: () => words.at(-1),
  };
  const next = at >= 0 && moves[key]?.();
  if (!next) return;
  event.preventDefault();
  for (const word of words) if (word.tabIndex === 0) word.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

/** The word nearest to this one on the first other line that the list reaches. */
function onNextLine(word, list) {
  const line = list.find(({ offsetTop }) => offsetTop !== word.offsetTop)?.offsetTop;
  const distance = ({ offsetLeft }) => Math.abs(offsetLeft - word.offsetLeft);
  return list.filter(({ offsetTop }) => offsetTop === line).sort((a, b) => distance(a) - distance(b))[0];
}
