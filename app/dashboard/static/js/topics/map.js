// The topics on a plane.

import { Canvas } from "../chart.js";
import { finePercent } from "../formats.js";
import { Loaded } from "../notices.js";
import { hueOf, paint } from "../palette.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { go } from "../routes.js";
import { largestFirst } from "./name.js";

// The circles cover this share of the map.
const [COVER, NUDGES] = [0.26, 80];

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
  const radius = ({ chart, raw }) =>
    3 + Math.sqrt((COVER * chart.width * chart.height * (raw?.share ?? 0)) / Math.PI);
  const dataset = {
    data: topics,
    radius,
    hoverRadius: 0,
    backgroundColor: colours(0.3),
    hoverBackgroundColor: colours(0.55),
  };
  const label = ({ raw }) => `${raw.index} · ${raw.label} (${finePercent(raw.share)})`;
  const axis = { display: false, bounds: "data" };
  return {
    type: "bubble",
    data: { datasets: [{ ...dataset, borderColor: colours(1), hoverBorderColor: colours(1) }] },
    plugins: [
      {
        id: "circles",
        afterUpdate: (chart) => separate(chart.getDatasetMeta(0).data, chart.chartArea),
        afterDatasetDraw: (chart, { meta }) => caption(chart, meta.data, topics),
      },
    ],
    options: {
      scales: { x: axis, y: axis },
      layout: { padding: 4, autoPadding: false },
      plugins: {
        legend: { display: false },
        tooltip: { displayColors: false, callbacks: { label, title: () => "" } },
      },
      onHover: (_, hits, chart) => (chart.canvas.style.cursor = hits.length ? "pointer" : ""),
      onClick: (_, [hit]) => hit && go("models", modelId, "topics", topics[hit.index].index),
    },
  };
}

/** Nudges overlapping circles apart, so that each can be seen and chosen. */
function separate(circles, { left, right, top, bottom }) {
  for (let round = 0; round < NUDGES; round++) {
    circles.forEach((one, at) => {
      for (const other of circles.slice(0, at)) {
        const [x, y] = [one.x - other.x || 0.1, one.y - other.y || 0.1 * (at % 3)];
        const overlap = (one.options.radius + other.options.radius + 2) / Math.hypot(x, y) - 1;
        if (overlap <= 0) continue;
        Object.assign(one, { x: one.x + (x * overlap) / 2, y: one.y + (y * overlap) / 2 });
        Object.assign(other, { x: other.x - (x * overlap) / 2, y: other.y - (y * overlap) / 2 });
      }
      const within = (value, low, high) =>
        Math.min(Math.max(value, low + one.options.radius), high - one.options.radius);
      Object.assign(one, { x: within(one.x, left, right), y: within(one.y, top, bottom) });
    });
  }
}

/** Writes on each circle as much as fits: its topic's index and first word, or only the index. */
function caption({ ctx, options }, circles, topics) {
  Object.assign(ctx, { fillStyle: options.color, textAlign: "center", textBaseline: "middle" });
  circles.forEach(({ x, y, options: { radius } }, at) => {
    const { index, label } = topics[at];
    const [word] = label.split(",");
    ctx.font = `${Math.min(14, 7 + radius / 5)}px ${options.font.family}`;
    const fits = radius > 15 && ctx.measureText(word).width < 2 * radius;
    if (fits) ctx.fillText(word, x, y + 5);
    if (radius > 8) ctx.fillText(index, x, fits ? y - 6 - radius / 8 : y);
  });
}
