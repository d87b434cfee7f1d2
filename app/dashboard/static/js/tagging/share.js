import { percent } from "../formats.js";
import { html } from "../preact.js";
import { Badge } from "../topics/name.js";

/** A topic with its share, as a number and a bar. */
export const Share = ({ topic, share, style }) => html`
  <span class="share tinted" style=${style}>
    <${Badge} index=${topic.index} style=${style} />
    <bdi>${topic.label}</bdi>
    <span class="number">${percent(share)}</span>
    <span class="bar" style=${{ "--share": share }}></span>
  </span>`;
