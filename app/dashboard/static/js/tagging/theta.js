import { percent } from "../formats.js";
import { html } from "../preact.js";
import { Share } from "./share.js";

/** A text's θ, which is also its legend: choosing a topic singles its words out. */
export function Theta({ model, reading: { theta, topic: own, present, tintOf }, only, onChoose }) {
  const rest = present.reduce((rest, topic) => rest - theta[topic], 1);
  return html`
    <section class="theta">
      <h3>${own === null ? "Nearest topics" : "Topics in this text"} <span class="quiet">θ</span></h3>
      ${present.map(
        (topic) => html`
        <button key=${topic} aria-pressed=${topic === only} onClick=${() => onChoose(topic === only ? null : topic)}>
          <${Share} topic=${model.topics[topic]} share=${theta[topic]} style=${tintOf(topic)} />
        </button>`,
      )}
      ${rest >= 0.005 && html`<p class="quiet row apart"><span>All others</span><span>${percent(rest)}</span></p>`}
    </section>`;
}
