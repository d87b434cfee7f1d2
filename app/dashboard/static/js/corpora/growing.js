// Adding a later file to a corpus and erasing documents from it, and what came of each.

import { upload } from "../api.js";
import { count, counted, listed } from "../formats.js";
import { Problem, Warnings } from "../notices.js";
import { html, useState } from "../preact.js";
import { Progress } from "../progress.js";
import { keep, kept, link, useKept } from "../routes.js";
import { Drop } from "./drop.js";
import { Erasing } from "./erasing.js";

export function Growing({ corpus, onChange }) {
  const name = `changes of ${corpus.id}`;
  const changes = useKept(name) ?? [];
  const follow = (change) => keep(name, [...(kept(name) ?? []), change]);
  const send = (files, onProgress) => upload(`corpora/${corpus.id}/documents`, files, onProgress);
  return html`
    <div class="halves compact">
      <section class="panel stack">
        <h2>Add documents</h2>
        <p class="quiet">
          A later file is read as the first was, and the models take it in with no new training.${" "}
          ${corpus.read_as.id_column ? "A document whose id is known replaces the earlier one, so exports may overlap." : "The documents have no ids, so one that comes twice counts twice."}
        </p>
        <${Drop} title="Drop the next file here" send=${send} onUploaded=${follow} />
      </section>
      <${Erasing} corpus=${corpus} onOrdered=${follow} />
    </div>
    ${changes.map((change) => html`<${Change} key=${change.job_id} ...${change} onEnd=${onChange} />`)}`;
}

/** An addition has the `name` of its file. */
function Change({ job_id, name, onEnd }) {
  const [job, setJob] = useState(null);
  function end(job) {
    setJob(job);
    onEnd();
  }
  if (!job) return html`<${Progress} jobId=${job_id} onEnd=${end} />`;
  if (job.status !== "succeeded") {
    const outcome = name ? `Nothing of ${name} was added.` : "The erasure is not complete, so ask for it again.";
    const { cause, detail = "It was cancelled." } = job.error ?? {};
    // An error with a `cause` goes on to advise options of reading, and this page has none.
    const why = cause ? `${cause} Give the file the columns and the form of the first one.` : detail;
    return html`<${Problem} error=${{ detail: `${outcome} ${why}` }} />`;
  }
  const { documents, warnings, ...counts } = job.result ?? { warnings: [] };
  return html`
    <p class="changes" role="status">
      ${job.result ? `${name ? added(name, counts) : erased(counts)} The corpus then had ${counted(documents, "document")}.` : "Done."}
    </p>
    ${warnings.map((warning) => html`<${Warning} text=${warning} />`)}`;
}

function added(name, { added, replaced, unchanged }) {
  const others = [replaced && `${count(replaced)} replaced`, unchanged && `${count(unchanged)} already there`];
  return `${name}: ${listed([`${counted(added, "document")} added`, ...others.filter(Boolean)])}.`;
}

const erased = ({ erased }) => `${counted(erased, "document")} erased.`;

/** A corpus that keeps copies of erased documents must be easy to reach. */
function Warning({ text }) {
  const [, id, said] = text.match(/^(corpus_\w+)(.*)/) ?? [];
  return id ? html`<p class="notice"><a href=${link("corpora", id)}>Another corpus</a>${said}</p>` : html`<${Warnings} of=${[text]} />`;
}
