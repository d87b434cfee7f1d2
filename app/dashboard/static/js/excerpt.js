import { directionOf, shortened } from "./formats.js";
import { html } from "./preact.js";

/** Some of the user's text, cut where it reaches `length`. */
export const Excerpt = ({ text, length = Infinity }) =>
  html`<p class="excerpt" dir=${directionOf(text)}>${shortened(text, length)}</p>`;
