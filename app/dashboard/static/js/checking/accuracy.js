// How often the model gives a text the category that its user would.

import { count, counted, percent } from "../formats.js";
import { html } from "../preact.js";
import { Table } from "../table.js";
import { TopicLink } from "../topics/name.js";

/** A `round` of the queue has so many documents `answered`, of which so many `agreed` with the model. */
export function Accuracy({ model: { quality: { accuracy } }, round }) {
  return html`
    <section class="panel stack" aria-label="Accuracy">
      <h2>${accuracy ? `Accuracy: ${percent(accuracy.value)}` : "Accuracy: not measured"}</h2>
      <p class="quiet">
        ${
          accuracy
            ? `Likely ${percent(accuracy.low)} to ${percent(accuracy.high)}. It is how often the model guessed a category of its ${counted(accuracy.examples, "example")}, each hidden in turn. Answers given here do not change it.`
            : "That takes examples at training, such as a column of categories."
        }
      </p>
      ${
        round &&
        html`
        <h3>In this round</h3>
        <p role="status">${round.answered ? `You agreed with the model on ${count(round.agreed)} of ${count(round.answered)}.` : "No answer yet."}</p>
        <p class="quiet">These are its hardest cases. Confirming a topic teaches it too.</p>`
      }
    </section>`;
}

export function Mistakes({ model: { id, topics, quality: { accuracy } } }) {
  if (!accuracy) return null;
  const name = (index) => html`<${TopicLink} modelId=${id} topic=${topics[index]} />`;
  const rows = accuracy.topics
    .toSorted((a, b) => a.value - b.value)
    .map(({ index, examples, value }) => {
      const confusion = accuracy.confusions.find(({ topic }) => topic === index);
      return [name(index), percent(value), count(examples), confusion && name(confusion.taken_for)];
    });
  return html`
    <details>
      <summary>Accuracy by category</summary>
      <${Table} name="Accuracy by category" head=${["Category", "Right", "Examples", "Often taken for"]} rows=${rows} />
    </details>`;
}
