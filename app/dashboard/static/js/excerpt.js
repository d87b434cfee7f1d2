import { directionOf, shortened } from "./formats.js";
import { html } from "./preact.js";
import { readable } from "./readable.js";

/** Some of the user's text, cut where it reaches `length`. */
export const Excerpt = ({ text, length = Infinity }) =>
  html`<p class="excerpt" dir=${directionOf(text)}>${readable(shortened(text, length))}</p>`;
