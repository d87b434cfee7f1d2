import { html, useLayoutEffect, useRef } from "./preact.js";

/** A window over the page. Escape calls `onClose`. */
export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const { current } = dialog;
    current.showModal();
    // Closing it, rather than only removing it, gives the focus back.
    return () => current.close();
  }, []);
  return html`
    <dialog ref=${dialog} class="panel" aria-label=${title} oncancel=${onClose}>
      <div class="stack"><h2>${title}</h2>${children}</div>
    </dialog>`;
}
