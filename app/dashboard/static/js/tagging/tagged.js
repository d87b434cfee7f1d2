// The tagged view: a text with each word coloured by its topic, beside the text's θ.

import { Reason } from "../documents/no-topic.js";
import { count, directionOf, percent } from "../formats.js";
import { html, useEffect, useMemo, useState } from "../preact.js";
import { readable } from "../readable.js";
import { titleOf, TopicLink } from "../topics/name.js";
import { Opinion, sideOf } from "../topics/opinions.js";
import { Distribution } from "./distribution.js";
import { moveFocus } from "./keyboard.js";
import { Segments } from "./segments.js";
import { Senses } from "./senses.js";
import { Theta } from "./theta.js";

// A whole book is drawn a part at a time.
const TOKENS_AT_A_TIME = 3000;

/** A `passage`, with its `start` and `end`, is marked and brought into sight. The `children` stand under the text. */
export function Tagged({ model, reading, passage, children }) {
  const [[first, last], setPart] = useState(() => partAround(reading.tokens, passage));
  const [pointed, setPointed] = useState(null);
  const [chosen, choose] = useState(null);
  const [word, setWord] = useState(null);
  const only = reading.present.includes(chosen) ? chosen : null;
  const segments = useMemo(
    () =>
      html`<${Segments} key=${reading.text} model=${model} reading=${reading} first=${first} last=${last}
        only=${only} passage=${passage} />`,
    [reading, first, last, only],
  );
  useEffect(() => {
    const marked = document.querySelector(".passage");
    if (marked?.getBoundingClientRect().bottom > innerHeight) marked.scrollIntoView({ block: "center" });
  }, []);
  const summary = html`<${Summary} model=${model} reading=${reading} />`;
  if (!reading.tokens.length || !reading.segments.length) {
    return html`
      ${summary}
      ${reading.text.trim() && html`<p class="panel prose" dir=${directionOf(reading.text)}>${readable(reading.text)}</p>`}
      ${children}`;
  }

  const tokenOf = (element) => reading.tokens[element.dataset.token];
  const point = ({ target }) => setPointed(tokenOf(target) ? { reading, element: target } : null);
  const open = ({ target }) => tokenOf(target) && setWord(tokenOf(target).word);
  function press(event) {
    if (event.key === "Escape") setPointed(null);
    else if (event.key === "Enter") open(event);
    else moveFocus(event);
  }
  const hidden = reading.tokens.length - last;
  return html`
    ${summary}
    <div class="tagged">
      <div class="panel sheet">
        <${Ribbon} model=${model} reading=${reading} />
        ${
          first > 0 &&
          html`
          <button onClick=${() => setPart([Math.max(first - TOKENS_AT_A_TIME, 0), last])}>
            Show earlier (${count(first)} words before)
          </button>`
        }
        <div class="segments" role="group" aria-label="Tagged text. The arrow keys move from word to word."
          onMouseOver=${point} onMouseLeave=${() => setPointed(null)} onClick=${open} onKeyDown=${press}
          onfocusin=${point} onfocusout=${() => setPointed(null)}>
          ${segments}
          ${
            pointed?.reading === reading &&
            html`
            <${Distribution} model=${model} reading=${reading} element=${pointed.element}
              token=${tokenOf(pointed.element)} />`
          }
        </div>
        ${
          hidden > 0 &&
          html`
          <button onClick=${() => setPart([first, last + TOKENS_AT_A_TIME])}>
            Show more (${count(hidden)} words to go)
          </button>`
        }
      </div>
      ${children}
      <aside class="stack loose">
        <${Theta} model=${model} reading=${reading} only=${only} onChoose=${choose} />
        ${
          word
            ? html`<${Senses} key=${word} model=${model} reading=${reading} word=${word} />`
            : html`
          <p class="quiet hint">
            Point at a word for its topics, and choose it for its other senses. The stronger the colour, the
            larger the topic's share of the word. A small number marks a word whose topic differs from its segment's.
          </p>`
        }
      </aside>
    </div>`;
}

/** Why the text has no topic, or else its mentions, unless its segments are those. */
function Summary({ model, reading }) {
  if (reading.topic === null) {
    return html`<div class="notice" role="status"><b>No topic.</b> <${Reason} model=${model} reading=${reading} /></div>`;
  }
  if (reading.tokens.length > 0 && reading.segments.some(({ mention }) => mention)) return null;
  const said = Map.groupBy(reading.mentions, ({ topic }) => topic);
  return html`
    <div class="row" role="group" aria-label="What it mentions">
      <span class="quiet">${reading.tokens.length ? "Counted under" : "The model knows none of these words. By meaning, counted under"}</span>
      ${[...said].map(
        ([topic, own]) => html`
        <${TopicLink} modelId=${model.id} topic=${model.topics[topic]} style=${reading.tintOf(topic)} />
        ${[...new Set(own.map(({ sentiment }) => sideOf(sentiment)))].map((side) => html`<${Opinion} side=${side} />`)}`,
      )}
    </div>`;
}

/** The range of tokens to draw at first: from the text's start, unless the passage lies far beyond it. */
function partAround(tokens, passage) {
  const middle = passage ? tokens.findIndex(({ start }) => start >= passage.start) : 0;
  const first = Math.max(middle - TOKENS_AT_A_TIME / 2, 0);
  return [first, first + TOKENS_AT_A_TIME];
}

/** The segments to scale, from the text's start to its end. */
const Ribbon = ({ model, reading: { segments, tintOf, text } }) => html`
  <div class="ribbon" aria-hidden="true">
    ${segments.map(
      ({ start, end, topic }) => html`
      <span class="tinted" style=${{ ...tintOf(topic), "--share": end - start }}
        title=${`${topic === null ? "No topic" : titleOf(model.topics[topic])}: ${percent((end - start) / text.length)} of the text`}></span>`,
    )}
  </div>`;
