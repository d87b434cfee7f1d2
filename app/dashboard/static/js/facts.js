import { html } from "./preact.js";

/** A row of named figures: [name, value, optional explanation]. */
export const Facts = ({ of }) => html`
  <dl class="facts">
    ${of.map(
      ([name, value, note]) => html`
      <div><dt>${name}</dt><dd>${value}</dd>${note && html`<dd class="quiet">${note}</dd>`}</div>`,
    )}
  </dl>`;
