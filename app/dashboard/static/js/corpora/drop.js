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
    const drop = { files: [...target.files], time: performance.now() };
    if (drop.files.length) setDrops([...drops.filter(({ failed }) => !failed), drop]);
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
      ${drops.map(
        (drop) => html`
        <${Upload} key=${drop.time} files=${drop.files} onFailed=${(failed) => (drop.failed = failed)}
          onUploaded=${(id) => onUploaded(id, drops.length === 1)} />`,
      )}
    </div>`;
}

function Upload({ files, onUploaded, onFailed }) {
  const [share, setShare] = useState(0);
  const { data: corpus, error, reload } = useLoaded(() => upload(files, setShare), []);
  const name = files.length > 1 ? `${files.length} files` : files[0].name;
  useEffect(() => {
    onFailed(!!error);
    if (corpus) onUploaded(corpus.id);
  }, [corpus, error]);
  if (error) return html`<p><bdi>${name}</bdi></p><${Problem} error=${error} retry=${reload} />`;
  if (corpus) return html`<p role="status">Uploaded: <a href=${link("corpora", corpus.id)}>${name}</a></p>`;
  return html`<label>Uploading ${name}: ${percent(share)}<progress value=${share}></progress></label>`;
}
