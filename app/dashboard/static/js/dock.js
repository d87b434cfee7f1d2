import { html } from "./preact.js";
import { setQuery } from "./routes.js";

/** A bar at the foot of the window, with what can be done to the things that are ticked. */
export const Dock = ({ about, children }) => html`
  <div class="panel row dock" role="group" aria-label=${about}>
    <b class="grow">${about}</b>
    ${children}
    <button class="plain" onClick=${() => setQuery({ chosen: null })}>Clear</button>
  </div>`;
