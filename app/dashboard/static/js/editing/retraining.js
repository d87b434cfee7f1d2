// Training again, with the marks, seed words and stop words that are stored with the model.

import { post } from "../api.js";
import { CorpusChoice } from "../corpora/choice.js";
import { submitted, useTyping } from "../forms.js";
import { TopicCount } from "../models/training.js";
import { Problem } from "../notices.js";
import { html, useState } from "../preact.js";
import { useAction, useLoaded } from "../requests.js";
import { go } from "../routes.js";
import { TopicLink } from "../topics/name.js";
import { linesIn, wordsIn } from "./words.js";

// By the model's member: how it is typed, and read back.
const LISTS = {
  seeds: {
    title: "Seed words",
    about: "A line for each topic that you want to see, with a few of its words.",
    example: "refund, invoice, charge\ndelivery, parcel, courier",
    write: (seeds) => seeds.map((words) => words.join(", ")).join("\n"),
    read: (text) =>
      linesIn(text)
        .map(wordsIn)
        .filter((words) => words.length),
  },
  stop_words: {
    title: "Stop words",
    about: "Words that say nothing here, to be left out of every topic.",
    example: "regards, thanks",
    write: (words) => words.join(", "),
    read: wordsIn,
  },
};

export function Retraining({ model }) {
  const training = useAction(async ({ corpus, topics, seeds, stop_words }) => {
    await model.change({ seeds: LISTS.seeds.read(seeds), stop_words: LISTS.stop_words.read(stop_words) });
    const request = { corpus_id: corpus, replaces: model.id, topics: +topics || null, track: true };
    go("models", (await post("models", { ...request, ...lastingOptions(model, corpus) })).id, "history");
  });
  return html`
    <form class="panel stack" onSubmit=${submitted(training.run)}>
      <h2>Train again</h2>
      <p class="quiet">
        On the same corpus or a later one. Lasting topics keep their numbers and names, and this model stays as it is.
      </p>
      <div class="halves">
        <${Marked} model=${model} mark="good" title="Marked good, to be kept" />
        <${Marked} model=${model} mark="bad" title="Marked bad, to be dropped" />
        ${Object.keys(LISTS).map((name) => html`<${StoredList} model=${model} name=${name} />`)}
      </div>
      <div class="row">
        <${CorpusChoice} model=${model} />
        <${TopicCount} />
        <button class="primary" aria-disabled=${training.busy}>Train again</button>
      </div>
      <${Problem} error=${training.error} />
    </form>`;
}

/** How the model reads text, less what was chosen to suit its corpus. The service hands on the stop words. */
function lastingOptions({ corpus_id, options: { vocabulary, context } }, nextCorpusId) {
  const { extra_stop_words, language, min_df, ...general } = vocabulary;
  return nextCorpusId === corpus_id
    ? { vocabulary: { ...general, language, min_df }, context }
    : { vocabulary: general };
}

function Marked({ model, mark, title }) {
  const topics = model.live.filter((topic) => topic.mark === mark);
  return html`
    <section class="stack tight" aria-label=${title}>
      <h3>${title}</h3>
      <div class="row">
        ${topics.map((topic) => html`<${TopicLink} modelId=${model.id} topic=${topic} />`)}
        ${topics.length === 0 && html`<p class="quiet">None. Each topic's card has the marks.</p>`}
      </div>
    </section>`;
}

/** A list of the model's that is saved as it is typed. */
function StoredList({ model, name }) {
  const { title, about, example, write, read } = LISTS[name];
  const [text, setText] = useState(null);
  const saving = useLoaded(() => text !== null && model.change({ [name]: read(text) }), [text]);
  const typing = useTyping(text ?? write(model[name]), setText);
  return html`
    <div class="stack tight">
      <label><h3>${title}</h3>
        <span class="quiet">${about}</span>
        <textarea name=${name} rows="3" placeholder=${example} ...${typing}></textarea>
      </label>
      <p class="quiet" role="status">${text === typing.value && !saving.stale && !saving.error ? "Saved" : "\u00a0"}</p>
      <${Problem} error=${saving.error} retry=${saving.retry} />
    </div>`;
}
