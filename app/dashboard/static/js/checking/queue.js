// The documents most worth checking, answered one by one. The answers become one edit.

import { key } from "../api.js";
import { TopicSearch } from "../editing/topic-search.js";
import { Excerpt } from "../excerpt.js";
import { count, counted } from "../formats.js";
import { Loaded } from "../notices.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, setQuery, useQuery, useQueryList } from "../routes.js";
import { Accuracy, Mistakes } from "./accuracy.js";

const [ROUND, TEXT_CHARACTERS, SHOWN_WORDS] = [20, 5000, 6];

export function Queue({ model }) {
  const doubts = useAnswer(`${model.path}/doubts`, { limit: ROUND });
  const [answers, save] = useAnswers();
  const answered = doubts.data?.items.filter(({ id }) => answers.has(id)) ?? [];
  const agreed = answered.filter(({ id, topic }) => answers.get(id) === topic);
  return html`
    <div class="queue">
      <${Loaded} from=${doubts}>${({ items }) =>
        items.length
          ? html`<${Round} model=${model} documents=${items} answers=${answers} save=${save} />`
          : html`<p class="panel">No document is left to check: each is an example already, or has no words to go by.</p>`}
      <//>
      <${Accuracy} model=${model} round=${doubts.data?.items.length > 0 && { answered: answered.length, agreed: agreed.length }} />
    </div>
    <${Mistakes} model=${model} />`;
}

/** Each answered document's topic by its id, which the address keeps as "topic:id". */
function useAnswers() {
  const pairs = useQueryList("answer").map((answer) => answer.match(/^(\d+):(.+)$/s));
  const answers = new Map(pairs.filter(Boolean).map(([, topic, id]) => [id, +topic]));
  const save = (id, topic) => setQuery({ answer: [...new Map(answers).set(id, topic)].map(([id, topic]) => `${topic}:${id}`) });
  return [answers, save];
}

function Round({ model, documents, answers, save }) {
  const at = Math.min(Math.max(Math.trunc(useQuery().at) || 0, 0), documents.length);
  const current = documents[at];
  const applying = useRef();
  const turn = (step) => documents[at + Math.min(step, 0)] && setQuery({ at: at + step || null });
  function answer(topic) {
    save(current.id, topic);
    turn(1);
  }
  function apply() {
    const byTopic = Map.groupBy(answers.keys(), (id) => answers.get(id));
    model.edit([...byTopic].map(([topic, document_ids]) => ({ op: "assign", topic, document_ids })));
  }
  useKeys({ ArrowLeft: () => turn(-1), ArrowRight: () => turn(1), a: () => answers.size && key.mayWrite() && apply() });
  useLayoutEffect(() => {
    if (!current) applying.current?.focus();
  }, [at]);
  return html`
    <section class="panel stack" aria-label="The queue">
      <progress aria-label="This round" value=${at} max=${documents.length}></progress>
      ${
        current
          ? html`<${Question} key=${current.id} model=${model} document=${current} given=${answers.get(current.id)} onAnswer=${answer}>
              ${count(at + 1)} of ${count(documents.length)}
            <//>`
          : html`<h2>That was the last of this round</h2><p>Once your answers are applied, texts like these follow them, and a new round begins.</p>`
      }
      <div class="row">
        <button disabled=${at === 0} onClick=${() => turn(-1)}><kbd>←</kbd> Back</button>
        <button disabled=${!current} onClick=${() => turn(1)}><kbd>→</kbd> Skip</button>
        <span class="grow"></span>
        ${
          key.mayWrite() &&
          html`<button class="primary" ref=${applying} disabled=${!answers.size} onClick=${apply}><kbd>A</kbd> Apply ${counted(answers.size, "answer")}</button>`
        }
      </div>
    </section>`;
}

function Question({ model, document: { id, text, topic, candidates }, given, onAnswer, children: place }) {
  const [searching, setSearching] = useState(false);
  const offered = [...new Set([topic, ...candidates, given])].map((index) => model.topics[index]).filter(Boolean);
  const choices = Object.fromEntries(offered.map(({ index }, rank) => [rank + 1, () => onAnswer(index)]));
  useKeys(key.mayWrite() ? { ...choices, o: () => setSearching(true) } : {});
  const choice = ({ index, label, words }, rank) => html`
    <button key=${index} disabled=${!key.mayWrite()} aria-pressed=${index === given} onClick=${() => onAnswer(index)}>
      <kbd>${rank + 1}</kbd> <b><bdi>${label}</bdi></b>${index === topic && html` <span class="fresh">its topic now</span>`}
      <span class="quiet" dir="auto">${words.slice(0, SHOWN_WORDS).map(({ word }) => word).join(", ")}</span>
    </button>`;
  return html`
    <header class="row apart baseline">
      <h2>${model.unit.value === "clause" ? "Which topic does it speak of most?" : "Which topic is it about?"}</h2>
      <span class="quiet" role="status">${place} · <a href=${link("models", model.id, "documents", id)}>Open the document</a></span>
    </header>
    <blockquote aria-live="polite" tabindex="0"><${Excerpt} text=${text} length=${TEXT_CHARACTERS} /></blockquote>
    <div class="choices">
      ${offered.map(choice)}
      ${key.mayWrite() && html`<button onClick=${() => setSearching(true)}><kbd>O</kbd> Other topic…</button>`}
    </div>
    ${searching && html`<${TopicSearch} title="Its topic is" topics=${model.live} onPick=${onAnswer} onClose=${() => setSearching(false)} />`}`;
}

/** Acts on single keys, unless they are typed into a field or a window, or held down. */
function useKeys(actions) {
  useLayoutEffect(() => {
    function act(event) {
      const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      const isOthers = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], input:focus");
      if (!action || isOthers || event.repeat) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  });
}
