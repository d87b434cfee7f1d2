// A job at work, with a way to cancel it.

import { key, post } from "./api.js";
import { count, counted } from "./formats.js";
import { plainly } from "./messages.js";
import { Problem } from "./notices.js";
import { html, useEffect, useState } from "./preact.js";
import { isActive, useAction, useAnswer, usePolling } from "./requests.js";
import { keep, useKept } from "./routes.js";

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
  searching: () => "Finding the documents",
  purging: () => "Deleting what is stored of them",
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
        ${key.mayWrite() && html`<button type="button" disabled=${!job} onClick=${cancelling.run}>Cancel</button>`}
      </div>
      ${job?.waiting_for && html`<p class="quiet">Waiting for: ${plainly(job.waiting_for)}</p>`}
      <progress key=${isMeasured} aria-label="Progress" ...${isMeasured && { value: progress.done, max: progress.total }}></progress>
      <${Problem} error=${error ?? cancelling.error} />
    </section>
    ${show?.(progress)}`;
}

/**
 * An action that waits in place for its job, also through a reload, so that a failure leaves the page as it was.
 * `order` resolves to the `job_id`, with anything else that `onSuccess` needs. `onFailure` tidies up.
 * Show `progress` meanwhile.
 */
export function useJob(name, { order, onSuccess, onFailure }) {
  const ordered = useKept(name);
  const [failure, setFailure] = useState(null);
  const ordering = useAction(async (...values) => {
    setFailure(null);
    keep(name, await order(...values));
  });
  async function end(job) {
    // What cannot be tidied away stays in its list, with its status.
    if (job.status !== "succeeded") await onFailure(ordered).catch(() => {});
    setFailure(job.error);
    keep(name, null);
    if (job.status === "succeeded") onSuccess(ordered);
  }
  function dismiss() {
    ordering.dismiss();
    setFailure(null);
  }
  return {
    run: (...values) => !ordered && ordering.run(...values),
    busy: ordering.busy || !!ordered,
    error: ordering.error ?? failure,
    retry: ordering.retry,
    dismiss,
    progress: ordered && html`<${Progress} key=${ordered.job_id} jobId=${ordered.job_id} onEnd=${end} />`,
  };
}

/** Why a corpus, a model or a discovery was not made. */
export const Unmade = ({ product: { error } }) =>
  error
    ? html`<${Problem} error=${error} />`
    : html`<p class="panel" role="status">This was cancelled before it was done.</p>`;
