import { submitted } from "../forms.js";
import { html } from "../preact.js";
import { titleOf } from "./name.js";

/** A choice of one topic that acts on its button: the arrow keys change a list's value at each press. */
export function TopicPicker({ prompt, action, topics, onPick }) {
  if (topics.length === 0) return null;
  return html`
    <form key=${topics.length} class="row joined" onSubmit=${submitted(({ topic }) => onPick(+topic))}>
      <select name="topic" class="short" aria-label=${prompt} required>
        <option value="">${prompt}…</option>
        ${topics.map((topic) => html`<option key=${topic.index} value=${topic.index}>${titleOf(topic)}</option>`)}
      </select>
      <button>${action}</button>
    </form>`;
}
