// Uploading files, which are remembered so that they can be read again in another way.

import { upload } from "../api.js";
import { percent } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { useAction } from "../requests.js";
import { go } from "../routes.js";

/** By corpus id: {files, choices}, until the page is reloaded. */
export const sent = new Map();

export function useSending(afterwards) {
  const [share, setShare] = useState(0);
  const sending = useAction(async (files, choices = {}) => {
    setShare(0);
    const { id } = await upload(files, choices, setShare);
    sent.set(id, { files, choices });
    await afterwards?.();
    go("corpora", id);
  });
  return { ...sending, share };
}

export const Sending = ({ busy, share, error }) => html`
  ${busy && html`<label>Uploading: ${percent(share)}<progress value=${share}></progress></label>`}
  <${Problem} error=${error} />`;
