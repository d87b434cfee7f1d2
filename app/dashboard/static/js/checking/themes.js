// New themes: groups of a corpus's documents whose subject the model lacks.

import { every, key, post } from "../api.js";
import { CorpusChoice } from "../corpora/choice.js";
import { asCorpus, Drop } from "../corpora/drop.js";
import { Excerpt } from "../excerpt.js";
import { count, counted, finePercent, moment, nameOf, toldApart } from "../formats.js";
import { Choice, submitted } from "../forms.js";
import { Loaded, Problem } from "../notices.js";
import { html } from "../preact.js";
import { Progress, Unmade } from "../progress.js";
import { isActive, useAction, useAnswer, useLoaded } from "../requests.js";
import { link, setQuery, useQuery } from "../routes.js";
import { TopicLink } from "../topics/name.js";

const [EXAMPLES, EXAMPLE_CHARACTERS] = [3, 240];

export function Themes({ model }) {
  const { discovery: asked } = useQuery();
  const earlier = useLoaded(() => every(`${model.path}/discoveries`), [asked]).data ?? [];
  const shown = asked ?? earlier[0]?.id;
  return html`
    ${key.mayWrite() ? html`<${Looking} model=${model} />` : !shown && html`<p class="panel">Nobody has looked for new themes yet.</p>`}
    ${
      earlier.length > 1 &&
      html`
      <label class="inline">The search of
        <${Choice} name="discovery" value=${shown} options=${toldApart(earlier.map(({ id, created_at }) => [id, moment(created_at)]))} />
      </label>`
    }
    ${shown && html`<${Discovery} key=${shown} model=${model} id=${shown} />`}`;
}

function Looking({ model }) {
  const order = (corpus_id) => post(`${model.path}/discoveries`, { corpus_id });
  const show = ({ id }) => setQuery({ discovery: id });
  const starting = useAction(({ corpus }) => order(corpus).then(show));
  const send = async (...upload) => order((await asCorpus(...upload)).id);
  return html`
    <div class="halves compact">
      <form class="panel stack" onSubmit=${submitted(starting.run)}>
        <p>Look for subjects that the model lacks, among the documents that its topics fit worst.</p>
        <div class="row">
          <${CorpusChoice} model=${model} />
          <button class="primary" aria-disabled=${starting.busy}>Look for themes</button>
        </div>
      </form>
      <${Drop} title="Or drop a later file here" send=${send} onUploaded=${show} />
    </div>
    <${Problem} ...${starting} />`;
}

function Discovery({ model, id }) {
  const loading = useAnswer(`discoveries/${encodeURIComponent(id)}`);
  return html`<${Loaded} from=${loading}>${(discovery) => {
    if (isActive(discovery)) return html`<${Progress} jobId=${discovery.job_id} onEnd=${loading.reload} />`;
    if (discovery.status !== "succeeded") return html`<${Unmade} product=${discovery} />`;
    return html`<${Found} model=${model} ...${discovery} />`;
  }}<//>`;
}

function Found({ model, corpus_id, documents, unfit_documents, themes, unknown_words }) {
  const corpus = useAnswer(`corpora/${corpus_id}`).data;
  return html`
    <header>
      <h2>${themes.length ? counted(themes.length, "new theme") : "No new theme"}</h2>
      <p class="quiet">
        With unknown words counted too, no topic fits ${count(unfit_documents)} of the ${counted(documents, "document")}
        ${corpus && html` of <a href=${link("corpora", corpus_id)}><bdi>${nameOf(corpus)}</bdi></a>`}.
        ${themes.length === 0 && unfit_documents > 0 && " No subject stands out among them."}
      </p>
    </header>
    <div class="halves">${themes.map((theme) => html`<${Theme} model=${model} ...${theme} />`)}</div>
    ${
      unknown_words.length > 0 &&
      html`
      <section class="stack tight">
        <h3>Frequent words that the model does not know</h3>
        <p class="words">${unknown_words.map((each) => `${each.word} (${count(each.count)})`).join(", ")}</p>
      </section>`
    }`;
}

const Theme = ({ model, label, words, documents, share, examples, nearest_topic, edit }) => html`
  <article class="panel card">
    <h3><bdi>${label}</bdi> <span class="quiet">${counted(documents, "document")}, ${finePercent(share)}</span></h3>
    <p class="words" dir="auto">${words.join(", ")}</p>
    ${examples.slice(0, EXAMPLES).map(({ text }) => html`<blockquote><${Excerpt} text=${text} length=${EXAMPLE_CHARACTERS} /></blockquote>`)}
    <footer class="row apart">
      ${key.mayWrite() && html`<button onClick=${() => model.edit([edit])}>Add it as a topic</button>`}
      ${model.topics[nearest_topic] && html`<p class="quiet">Nearest to <${TopicLink} modelId=${model.id} topic=${model.topics[nearest_topic]} /></p>`}
    </footer>
  </article>`;
