// Hooks that hold the state of a request.

import { get } from "./api.js";
import { useEffect, useLayoutEffect, useState } from "./preact.js";

const RETRY_MS = 2000;

/** What `load` gives, loaded again when `inputs` change. The last data stays meanwhile, and is `stale`. */
export function useLoaded(load, inputs) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const asked = JSON.stringify(inputs);
  useLayoutEffect(() => {
    let current = true;
    Promise.resolve(load()).then(
      (data) => current && setState({ data, asked }),
      (error) => current && setState({ error, asked }),
    );
    return () => (current = false);
  }, [asked, round]);
  const stale = state.asked !== asked;
  const reload = () => setRound((round) => round + 1);
  function retry() {
    setState({});
    reload();
  }
  return { data: state.data, error: stale ? null : state.error, stale, reload, retry };
}

export const useAnswer = (path, query) => useLoaded(() => get(path, query), [path, query]);

/** Loads an answer again and again while `goesOn` holds for its data, through outages too. */
export function usePolling(answer, goesOn, milliseconds) {
  useEffect(() => {
    const again = answer.error ? isPassing(answer.error) : answer.data && goesOn(answer.data);
    const timer = again && setTimeout(answer.reload, answer.error ? RETRY_MS : milliseconds);
    return () => clearTimeout(timer);
  }, [answer.data, answer.error]);
}

/** Something that the user starts: `run` it, and see whether it is `busy` or has an `error`. */
export function useAction(act) {
  const [state, setState] = useState({});
  async function run(...values) {
    if (state.busy) return;
    setState({ busy: true });
    setState(
      await act(...values).then(
        () => ({}),
        (error) => ({ error, retry: () => run(...values) }),
      ),
    );
  }
  return { ...state, run, dismiss: () => setState({}) };
}

/** Whether the same request may succeed later. */
export const isPassing = ({ status }) => !status || status === 429 || status >= 500;

export const isActive = ({ status }) => status === "queued" || status === "running";
