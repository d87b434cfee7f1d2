// A job at work, with a way to cancel it.

import { post } from "./api.js";
import { count, counted } from "./formats.js";
import { Problem } from "./notices.js";
import { html } from "./preact.js";
import { useAction } from "./requests.js";

const STAGES = {
  waiting: () => "Waiting",
  fetching: () => "Opening the file",
  reading: ({ done }) => `Reading the file: ${counted(done, "document")} so far`,
  encoding: () => "Finding the words",
  embedding: ({ done, total }) => `Reading with the encoder: ${count(done)} of ${counted(total, "document")}`,
  starting: () => "Choosing where the topics start",
  training: ({ done, total }) => `Learning topics: pass ${done} of at most ${count(total)}`,
  tagging: () => "Tagging every document",
  measuring: () => "Checking the topics",
  done: () => "Done",
};

export function Progress({ job }) {
  const cancelling = useAction(() => post(`jobs/${job.data.id}/cancel`));
  const progress = job.data?.progress ?? { stage: "waiting" };
  const measured = progress.stage === "training" ? { value: progress.done, max: progress.total } : {};
  return html`
    <section class="panel stack">
      <div class="row apart">
        <h2 role="status">${STAGES[progress.stage]?.(progress) ?? progress.stage}</h2>
        <button disabled=${!job.data} onClick=${cancelling.run}>Cancel</button>
      </div>
      ${job.data?.waiting_for && html`<p>Waiting for: ${job.data.waiting_for}</p>`}
      <progress key=${progress.stage === "training"} aria-label="Progress" ...${measured}></progress>
      <${Problem} error=${cancelling.error ?? job.error} />
    </section>`;
}

/** Why a corpus or a model was not made. */
export const Unmade = ({ product }) =>
  html`
    <${Problem} error=${product.error ?? { detail: `The job was ${product.status}.` }} />
    <button onClick=${() => history.back()}>Go back</button>`;
