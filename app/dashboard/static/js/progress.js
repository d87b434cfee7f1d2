// A job at work, with a way to cancel it.

import { post, remove } from "./api.js";
import { count, counted } from "./formats.js";
import { plainly } from "./messages.js";
import { Problem } from "./notices.js";
import { html, useEffect, useState } from "./preact.js";
import { isActive, useAction, useAnswer, usePolling } from "./requests.js";

const POLL_MS = 300;
const STAGES = {
  waiting: () => "Waiting to start",
  fetching: () => "Opening the file",
  reading: ({ done }) => `Reading the file: ${counted(done, "document")} so far`,
  encoding: () => "Finding the words",
  embedding: ({ done, total }) => `Reading for meaning: ${count(done)} of ${counted(total, "document")}`,
  starting: () => "Choosing where the topics start",
  training: ({ done, total }) => `Learning topics: pass ${done} of at most ${count(total)}`,
  editing: () => "Changing the topics",
  discovering: () => "Looking for new themes",
  tagging: () => "Tagging every document",
  measuring: () => "Checking the topics",
  done: () => "Done",
};

/** Follows a job, and passes it to `onEnd`. Its child, if any, is called with the progress. */
export function Progress({ jobId, onEnd, children: show }) {
  const answer = useAnswer(`jobs/${jobId}`);
  const cancelling = useAction(() => post(`jobs/${jobId}/cancel`));
  const { data: job, error } = answer;
  usePolling(answer, isActive, POLL_MS);
  useEffect(() => {
    if (job && !isActive(job)) onEnd(job);
  }, [job]);
  const progress = job?.progress;
  const stage = progress ? (STAGES[progress.stage]?.(progress) ?? "Working") : "Looking at the job";
  const isMeasured = ["embedding", "training"].includes(progress?.stage) && progress.total > 0;
  return html`
    <section class="panel stack">
      <div class="row apart">
        <h2 role="status">${error ? "Out of touch with the job. Trying again…" : stage}</h2>
        <button type="button" disabled=${!job} onClick=${cancelling.run}>Cancel</button>
      </div>
      ${job?.waiting_for && html`<p class="quiet">Waiting for: ${plainly(job.waiting_for)}</p>`}
      <progress key=${isMeasured} aria-label="Progress" ...${isMeasured && { value: progress.done, max: progress.total }}></progress>
      <${Problem} error=${error ?? cancelling.error} />
    </section>
    ${show?.(progress)}`;
}

/**
 * An action that waits in place for what it makes, so that a failure leaves the page as it was.
 * `act` is first given `make(kind, path, body)`, which resolves to the new id. Show `progress` meanwhile.
 */
export function useMaking(act) {
  const [following, follow] = useState(null);
  async function make(kind, path, body) {
    const { id, job_id } = await post(path, body);
    const job = await new Promise((onEnd) => follow({ jobId: job_id, onEnd }));
    follow(null);
    if (job.status === "succeeded") return id;
    // If it cannot be deleted, it stays in the list with its status.
    await remove(`${kind}/${id}`).catch(() => {});
    throw job.error ?? { cancelled: true };
  }
  const { error, ...action } = useAction((...values) => act(make, ...values));
  return {
    ...action,
    error: error?.cancelled ? null : error,
    progress: following && html`<${Progress} ...${following} />`,
  };
}

/** Why a corpus, a model or a discovery was not made. */
export const Unmade = ({ product: { error } }) =>
  error
    ? html`<${Problem} error=${error} />`
    : html`<p class="panel" role="status">This was cancelled before it was done.</p>`;
