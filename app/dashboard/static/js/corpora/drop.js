// Uploading files. Each drop is a corpus of its own, even while another is on its way.

import { upload } from "../api.js";
import { percent } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useEffect, useState } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";

/**
 * Takes files that are dropped or chosen. The file input covers the zone, so the browser does both.
 * `onUploaded` is given the corpus's id, and whether it was the only upload.
 */
export function Drop({ title = "Drop a file here, or choose one", onUploaded }) {
  const [drops, setDrops] = useState([]);
  const [over, setOver] = useState(false);
  function take({ target }) {
    if (target.files.length) setDrops([...drops, [...target.files]]);
    target.value = "";
  }
  return html`
    <div class="stack">
      <label class=${over ? "drop over" : "drop"}>
        <input type="file" multiple onChange=${take}
          onDragEnter=${() => setOver(true)} onDragLeave=${() => setOver(false)} onDrop=${() => setOver(false)} />
        <strong>${title}</strong>
        <span class="quiet">CSV, Excel, JSON, Parquet, PDF, Word, plain text, or a zip of them</span>
      </label>
      ${drops.map((files) => html`<${Upload} files=${files} onUploaded=${(id) => onUploaded(id, drops.length === 1)} />`)}
    </div>`;
}

function Upload({ files, onUploaded }) {
  const [share, setShare] = useState(0);
  const { data: corpus, error, retry } = useLoaded(() => upload(files, setShare), []);
  const name = files.length > 1 ? `${files.length} files` : files[0].name;
  useEffect(() => {
    if (corpus) onUploaded(corpus.id);
  }, [corpus]);
  if (error) return html`<p><bdi>${name}</bdi></p><${Problem} error=${error} retry=${retry} />`;
  if (corpus) return html`<p role="status">Uploaded: <a href=${link("corpora", corpus.id)}>${name}</a></p>`;
  return html`<label>Uploading ${name}: ${percent(share)}<progress value=${share}></progress></label>`;
}
