// Back and a reload return to the place on the page. A browser tries too early: the page is still loading.

history.scrollRestoration = "manual";

let entry;
let wanted = null;

function remember() {
  sessionStorage.setItem(`scroll ${entry}`, wanted ?? scrollY);
}

function scrollOn() {
  if (wanted === null) return;
  scrollTo(0, wanted);
  // What is still loading may come above this place, and push it down.
  if (wanted === 0 || (scrollY >= wanted - 1 && !document.querySelector(".waiting"))) wanted = null;
}

/** Scrolls to where this entry of the history was left, once the page is long enough; a new entry, to the top. */
export function restoreScroll() {
  entry = history.state?.entry ?? Date.now();
  history.replaceState({ ...history.state, entry }, "");
  wanted = Number(sessionStorage.getItem(`scroll ${entry}`));
  scrollOn();
}

new ResizeObserver(scrollOn).observe(document.body);
for (const leaving of ["hashchange", "pagehide"]) addEventListener(leaving, remember);
for (const input of ["wheel", "pointerdown", "keydown"]) addEventListener(input, () => (wanted = null));
