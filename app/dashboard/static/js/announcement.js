// What has just happened, told on the page that it led to.

import { html } from "./preact.js";
import { keep, useKept } from "./routes.js";

/** Call it after `go`. It may offer a link, as {title, href}. */
export const announce = (text, offer) => keep("announcement", { text, offer });

export function Announcement() {
  const { text, offer } = useKept("announcement") ?? {};
  if (!text) return null;
  return html`
    <div class="row apart changes" role="status">
      <p class="grow">${text} ${offer && html`<a href=${offer.href}>${offer.title}</a>`}</p>
      <button onClick=${() => keep("announcement", null)}>Close</button>
    </div>`;
}
