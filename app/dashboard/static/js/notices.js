// What stands in place of an answer: waiting, an error, warnings.

import { plainly } from "./messages.js";
import { html } from "./preact.js";
import { isPassing } from "./requests.js";

/** An error of a request or of a job, with a way to `retry` where that may help. */
export const Problem = ({ error, retry }) =>
  error &&
  html`
  <p class="notice error" role="alert">
    ${plainly(error.detail ?? error.message)}
    ${retry && isPassing(error) && html` <button type="button" class="plain" onClick=${() => retry()}>Try again</button>`}
  </p>`;

export const Warnings = ({ of }) => of.map((warning) => html`<p class="notice">${plainly(warning)}</p>`);

export const Waiting = ({ children = "Loading…" }) => html`<p class="waiting" role="status">${children}</p>`;

/** Calls its child with the data of a request, once that has come. Stale data loses its colours. */
export function Loaded({ from, children: show }) {
  if (from.error) return html`<${Problem} error=${from.error} retry=${from.retry} />`;
  if (from.data === undefined) return html`<${Waiting} />`;
  return html`<div class="loaded" aria-busy=${from.stale}>${show(from.data)}</div>`;
}
