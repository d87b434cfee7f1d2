// What stands in place of an answer: waiting, an error, warnings.

import { html } from "./preact.js";

export const Problem = ({ error }) =>
  error && html`<p class="notice error" role="alert">${error.detail ?? error.message}</p>`;

export const Warnings = ({ of }) => of.map((warning) => html`<p class="notice">${warning}</p>`);

/** Calls its child with the data of a request, once that has come. */
export function Loaded({ from, children: show }) {
  if (from.error) return html`<${Problem} error=${from.error} />`;
  return from.data === undefined ? html`<p class="waiting" role="status">Loading…</p>` : show(from.data);
}
