// The topics on a plane.

import { Canvas } from "../chart.js";
import { finePercent } from "../formats.js";
import { Loaded } from "../notices.js";
import { hueOf, paint } from "../palette.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { go } from "../routes.js";
import { largestFirst } from "./name.js";

export const TopicMap = ({ model }) => html`
  <section class="panel stack map">
    <p class="quiet">Topics that use similar words lie close together, and a circle's area is its topic's share.
      Choose one to open it; its page also names its nearest neighbour.</p>
    <${Loaded} from=${useAnswer(`${model.path}/map`)}>${({ items }) => html`
      <${Canvas} name="Map of the topics" config=${bubbles(largestFirst(items), model.id)} />`}
    <//>
  </section>`;

function bubbles(topics, modelId) {
  const colours = (opacity) => topics.map(({ index }) => paint(hueOf(index), opacity));
  const radius = ({ chart, raw }) => Math.max(3, Math.sqrt((chart.width * chart.height * (raw?.share ?? 0)) / 36));
  const dataset = { data: topics, radius, backgroundColor: colours(0.3), hoverBackgroundColor: colours(0.55) };
  const label = ({ raw }) => `${raw.index} · ${raw.label} (${finePercent(raw.share)})`;
  const axis = { display: false, grace: "4%" };
  return {
    type: "bubble",
    data: { datasets: [{ ...dataset, borderColor: colours(1), hoverBorderColor: colours(1) }] },
    plugins: [{ id: "captions", afterDatasetsDraw: (chart) => caption(chart, topics) }],
    options: {
      scales: { x: axis, y: axis },
      layout: { padding: 20 },
      plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks: { label, title: () => "" } } },
      onHover: (_, hits, chart) => (chart.canvas.style.cursor = hits.length ? "pointer" : ""),
      onClick: (_, [hit]) => hit && go("models", modelId, "topics", topics[hit.index].index),
    },
  };
}

/** Writes each topic's index and first word on its circle, unless a larger topic's caption is in the way. */
function caption(chart, topics) {
  const { ctx, options } = chart;
  const taken = [];
  Object.assign(ctx, { font: `12px ${options.font.family}`, fillStyle: options.color, textAlign: "center" });
  chart.getDatasetMeta(0).data.forEach(({ x, y }, at) => {
    const word = topics[at].label.split(",")[0].slice(0, 20);
    const reach = Math.max(ctx.measureText(word).width / 2, 12);
    if (taken.some((other) => Math.abs(other.x - x) < other.reach + reach + 4 && Math.abs(other.y - y) < 28)) return;
    taken.push({ x, y, reach });
    ctx.fillText(topics[at].index, x, y - 4);
    ctx.fillText(word, x, y + 10);
  });
}
