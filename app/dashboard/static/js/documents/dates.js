import { Field } from "../forms.js";
import { html } from "../preact.js";

/** The fields of the filters `date_from` and `date_to`. */
export function DateRange({ resets }) {
  const field = (title, name) => html`
    <label class="inline">${title} <${Field} name=${name} type="date" max="9999-12-31" resets=${resets} /></label>`;
  return html`<div class="row dates">${field("From", "date_from")}${field("to", "date_to")}</div>`;
}
