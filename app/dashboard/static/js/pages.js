// A long list, a page at a time.

import { Loaded } from "./notices.js";
import { html, useState } from "./preact.js";
import { useAnswer } from "./requests.js";

/** Calls its child with a page's items, and with a function that loads them again. */
export function Pages({ path, query, limit, children: show }) {
  const [cursors, setCursors] = useState([]);
  const page = useAnswer(path, { ...query, limit, after: cursors.at(-1) });
  const back = () => setCursors(cursors.slice(0, -1));
  const on = (next) => next && next !== cursors.at(-1) && setCursors([...cursors, next]);
  return html`<${Loaded} from=${page}>${({ items, next }) => html`
    ${show(items, page.reload)}
    ${
      (next || cursors.length > 0) &&
      html`
      <div class="row pager">
        <button aria-disabled=${!cursors.length} onClick=${back}>Previous</button>
        <span class="quiet" role="status">Page ${cursors.length + 1}</span>
        <button aria-disabled=${!next} onClick=${() => on(next)}>Next</button>
      </div>`
    }
  `}<//>`;
}
