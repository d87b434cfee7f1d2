import { html, useState } from "../preact.js";
import { Sending, useSending } from "./sending.js";

/** Takes files that are dropped or chosen. The file input covers the zone, so the browser does both. */
export function Drop() {
  const sending = useSending();
  const [over, setOver] = useState(false);
  function take({ target }) {
    if (target.files.length) sending.run([...target.files]);
    target.value = "";
  }
  return html`
    <div class="stack">
      <label class=${over ? "drop over" : "drop"}>
        <input type="file" multiple onChange=${take}
          onDragEnter=${() => setOver(true)} onDragLeave=${() => setOver(false)} onDrop=${() => setOver(false)} />
        <strong>Drop a file here, or choose one</strong>
        <span class="quiet">CSV, Excel, JSON, Parquet, plain text, or a zip of text files</span>
      </label>
      <${Sending} ...${sending} />
    </div>`;
}
