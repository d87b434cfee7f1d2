// Having the operator's language model write the topics' names and summaries.

import { key, post, remove } from "../api.js";
import { counted } from "../formats.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { Progress } from "../progress.js";
import { useAction, useAnswer } from "../requests.js";

/** Shows nothing unless a language model is set, or has written something. */
export function WrittenNames({ model }) {
  const path = `${model.path}/names`;
  const names = useAnswer(path);
  const [started, setStarted] = useState(null);
  const [ended, setEnded] = useState(null);
  function refresh() {
    names.reload();
    model.reloadTopics();
  }
  const writing = useAction(async () => setStarted((await post(path, {})).job_id));
  const forgetting = useAction(() => remove(path).then(() => setEnded(null)).then(refresh));
  if (!names.data || !key.mayWrite()) return null;
  const { writer, items } = names.data;
  const jobId = started ?? names.data.job_id;
  function onEnd(job) {
    setEnded(job);
    refresh();
  }
  if (jobId && jobId !== ended?.id) return html`<${Progress} key=${jobId} jobId=${jobId} onEnd=${onEnd} />`;
  if (!writer && !items.length) return null;
  const unusable = ended?.result?.unusable;
  return html`
    <div class="row">
      ${writer && html`<button onClick=${() => writing.run()}>Write names</button>`}
      ${items.length > 0 && html`<button onClick=${() => forgetting.run()}>Forget written names</button>`}
      <p class="quiet grow">
        ${writer && `Sends each topic's words and a few lines of its documents to ${writer}. Your own names stay.`}
        ${unusable > 0 && ` ${counted(unusable, "answer")} could not be used.`}
      </p>
    </div>
    <${Problem} error=${writing.error ?? forgetting.error ?? ended?.error} />`;
}
