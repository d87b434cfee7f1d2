import { html } from "./preact.js";

/** A table that scrolls sideways where it does not fit. */
export const Table = ({ name, head, rows }) => html`
  <div class="scroller" role="region" aria-label=${name} tabindex="0">
    <table>
      <thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
