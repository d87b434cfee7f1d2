// A long list, a page at a time. The address keeps the cursors of the pages so far, under `name`.

import { Loaded } from "./notices.js";
import { html, useEffect, useRef } from "./preact.js";
import { isActive, useAnswer, usePolling } from "./requests.js";
import { setQuery, useQueryList } from "./routes.js";

const POLL_MS = 1500;

/** Calls its child with a page's items, and with a function that loads them again. */
export function Pages({ name = "page", path, query, limit, children: show }) {
  const cursors = useQueryList(name);
  const page = useAnswer(path, { ...query, limit, after: cursors.at(-1) });
  const list = useRef();
  function turn(to) {
    if (page.stale) return;
    setQuery({ [name]: to });
    if (list.current.getBoundingClientRect().top < 0) list.current.scrollIntoView();
  }
  const back = () => cursors.length && turn(cursors.slice(0, -1));
  usePolling(page, ({ items }) => items.some(isActive), POLL_MS);
  useEffect(() => {
    if (page.data?.items.length === 0) back();
  }, [page.data]);
  return html`<${Loaded} from=${page}>${({ items, next }) => html`
    <div class="stack" ref=${list}>
      ${show(items, page.reload)}
      ${
        (next || cursors.length > 0) &&
        html`
        <div class="row pager">
          <button aria-disabled=${!cursors.length} onClick=${back}>Previous</button>
          <span class="quiet" role="status">Page ${cursors.length + 1}</span>
          <button aria-disabled=${!next} onClick=${() => next && turn([...cursors, next])}>Next</button>
        </div>`
      }
    </div>`}<//>`;
}
