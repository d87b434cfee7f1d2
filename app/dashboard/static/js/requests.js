// Hooks that hold the state of a request.

import { get } from "./api.js";
import { useEffect, useState } from "./preact.js";

const POLL_MS = 300;

/** What `load` gives, loaded again when `inputs` change. The last data stays meanwhile. */
export function useLoaded(load, inputs) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let current = true;
    Promise.resolve(load()).then(
      (data) => current && setState({ data }),
      (error) => current && setState({ error }),
    );
    return () => (current = false);
  }, [...inputs, round]);
  return { ...state, reload: () => setRound((round) => round + 1) };
}

export const useAnswer = (path, query) => useLoaded(() => get(path, query), [path, JSON.stringify(query)]);

/** Something that the user starts: `run` it, and see whether it is `busy` or has an `error`. */
export function useAction(act) {
  const [state, setState] = useState({});
  async function run(...values) {
    if (state.busy) return;
    setState({ busy: true });
    setState(
      await act(...values).then(
        () => ({}),
        (error) => ({ error }),
      ),
    );
  }
  return { ...state, run };
}

/** A job, followed until it ends, through outages too. */
export function useJob(id, onEnd) {
  const job = useAnswer(`jobs/${id}`);
  useEffect(() => {
    if (job.data?.finished_at) return void onEnd();
    if (!job.data && !job.error) return;
    const timer = setTimeout(job.reload, job.error ? 10 * POLL_MS : POLL_MS);
    return () => clearTimeout(timer);
  }, [job.data, job.error]);
  return job;
}

export const isActive = ({ status }) => status === "queued" || status === "running";
