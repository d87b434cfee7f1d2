// Uploading files. Each drop is a corpus of its own, even while another is on its way.

import { key, upload } from "../api.js";
import { percent } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useEffect, useState } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";

/**
 * Takes files that are dropped or chosen. The file input covers the zone, so the browser does both.
 * They make a new corpus, unless `send` does something else with them; it goes on if the page is left.
 * `onUploaded` is given the answer, and whether it was the only upload.
 */
export function Drop({ title = "Drop a file here, or choose one", send, onUploaded }) {
  const [drops, setDrops] = useState([]);
  const [over, setOver] = useState(false);
  function take({ target }) {
    if (target.files.length) setDrops([...drops, [...target.files]]);
    target.value = "";
  }
  if (!key.mayWrite()) return null;
  return html`
    <div class="stack">
      <label class=${over ? "drop over" : "drop"}>
        <input type="file" multiple onChange=${take}
          onDragEnter=${() => setOver(true)} onDragLeave=${() => setOver(false)} onDrop=${() => setOver(false)} />
        <strong>${title}</strong>
        <span class="quiet">CSV, Excel, JSON, Parquet, PDF, Word, plain text, or a zip of them</span>
      </label>
      ${drops.map((files) => html`<${Upload} files=${files} send=${send} onUploaded=${(answer) => onUploaded(answer, drops.length === 1)} />`)}
    </div>`;
}

export const asCorpus = (files, onProgress) => upload("corpora", files, onProgress);

function Upload({ files, send, onUploaded }) {
  const [share, setShare] = useState(0);
  const { data: answer, error, retry } = useLoaded(() => (send ?? asCorpus)(files, setShare), []);
  const name = files.length > 1 ? `${files.length} files` : files[0].name;
  useEffect(() => {
    if (answer) onUploaded({ ...answer, name });
  }, [answer]);
  if (error) return html`<p><bdi>${name}</bdi></p><${Problem} error=${error} retry=${retry} />`;
  if (answer && send) return null;
  if (answer) return html`<p role="status">Uploaded: <a href=${link("corpora", answer.id)}>${name}</a></p>`;
  return html`<label>Uploading ${name}: ${percent(share)}<progress value=${share}></progress></label>`;
}
