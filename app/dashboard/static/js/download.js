import { download, key } from "./api.js";
import { Problem } from "./notices.js";
import { html } from "./preact.js";
import { useAction } from "./requests.js";

/** A button that saves a file. Without a key, a `streamed` one is left to the browser, so that it may be of any size. */
export function Download({ url, streamed, children, ...properties }) {
  const fetching = useAction(() => download(url));
  if (streamed && !key.get())
    return html`<a class="button" href=${url} download="" ...${properties}>${children}</a>`;
  return html`
    <button aria-disabled=${fetching.busy} onClick=${fetching.run} ...${properties}>${fetching.busy ? "Making it…" : children}</button>
    <${Problem} ...${fetching} />`;
}
