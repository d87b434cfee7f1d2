// The tagged view: a text with each word coloured by its topic, beside the text's θ.

import { count, percent } from "../formats.js";
import { html, useMemo, useState } from "../preact.js";
import { Distribution } from "./distribution.js";
import { moveFocus } from "./keyboard.js";
import { Segments } from "./segments.js";
import { Senses } from "./senses.js";
import { Theta } from "./theta.js";

// A whole book is drawn a part at a time.
const TOKENS_AT_A_TIME = 3000;

export function Tagged({ model, reading }) {
  const [limit, setLimit] = useState(TOKENS_AT_A_TIME);
  const [pointed, setPointed] = useState(null);
  const [chosen, choose] = useState(null);
  const [word, setWord] = useState(null);
  const only = reading.present.includes(chosen) ? chosen : null;
  const segments = useMemo(
    () =>
      html`<${Segments} key=${reading.text} model=${model} reading=${reading} limit=${limit} only=${only} />`,
    [reading, limit, only],
  );
  if (!reading.tokens.length || !reading.segments.length) {
    return html`
      <p class="notice" role="status">The model knows none of these words, so this text has no topics.</p>
      <p class="prose" dir="auto">${reading.text}</p>`;
  }

  const tokenOf = (element) => reading.tokens[element.dataset.token];
  const point = ({ target }) => setPointed(tokenOf(target) ? { reading, element: target } : null);
  const open = ({ target }) => tokenOf(target) && setWord(tokenOf(target).word);
  function press(event) {
    if (event.key === "Escape") setPointed(null);
    else if (event.key === "Enter") open(event);
    else moveFocus(event);
  }
  const hidden = reading.tokens.length - limit;
  return html`
    <div class="tagged">
      <div class="panel sheet">
        <${Ribbon} reading=${reading} />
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
          <button onClick=${() => setLimit(limit + TOKENS_AT_A_TIME)}>
            Show more (${count(hidden)} words to go)
          </button>`
        }
      </div>
      <aside class="stack loose">
        <${Theta} model=${model} reading=${reading} only=${only} onChoose=${choose} />
        ${
          word
            ? html`<${Senses} key=${word} model=${model} reading=${reading} word=${word} />`
            : html`
          <p class="quiet hint">
            Point at a word for its topics, and choose it for its other senses. The stronger the colour, the
            surer the model. A small number marks a word whose topic differs from its segment's.
          </p>`
        }
      </aside>
    </div>`;
}

/** The segments to scale, from the text's start to its end. */
const Ribbon = ({ reading: { segments, tintOf, text } }) => html`
  <div class="ribbon" aria-hidden="true">
    ${segments.map(
      ({ start, end, topic, label }) => html`
      <span class="tinted" style=${{ ...tintOf(topic), "--share": end - start }}
        title=${`${topic} · ${label}: ${percent((end - start) / text.length)} of the text`}></span>`,
    )}
  </div>`;
