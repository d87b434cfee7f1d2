// The topics on a plane. Each circle is a link, so the keyboard, a finger and the theme need nothing more.

import { stretching, useWidth } from "../measuring.js";
import { Loaded } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html, useMemo } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link } from "../routes.js";
import { largestFirst, sizeOf, titleOf, TopicLink, TopicTick } from "./name.js";

// The circles cover this share of the map, besides a least radius that a finger can hit.
const [COVER, LEAST_RADIUS, LABELLED_RADIUS] = [0.25, 13, 30];
const [LEAST_HEIGHT, LEAST_AREA_EACH, NUDGES] = [520, 3000, 80];

export const TopicMap = ({ model }) => html`
  <p class="quiet">Topics that use similar words lie close together, and a larger topic has a larger circle.</p>
  <div class="mapped">
    <${Loaded} from=${useAnswer(`${model.path}/map`)}>${({ items }) => html`<${Circles} model=${model} points=${items} />`}<//>
    <ul class="panel legend" aria-label="The topics on the map">
      ${model.live.map((topic) => html`<li class="leaf"><${TopicLink} modelId=${model.id} topic=${topic} /><${TopicTick} topic=${topic} /></li>`)}
    </ul>
  </div>`;

function Circles({ model, points }) {
  const [plane, width] = useWidth();
  const height = width && Math.max(LEAST_HEIGHT, (LEAST_AREA_EACH * points.length) / width);
  const circles = useMemo(
    () =>
      width
        ? placed(
            largestFirst(points.map((point) => ({ ...model.topics[point.index], ...point }))),
            width,
            height,
          )
        : [],
    [points, width],
  );
  return html`
    <div class="panel">
      <div class="plane" ref=${plane} style=${{ height }} role="group" aria-label="Map of the topics">
        ${circles.map(
          ({ topic, x, y, radius }) => html`
          <a class="circle tinted" href=${link("models", model.id, "topics", topic.index)} aria-label=${titleOf(topic)}
            title=${`${titleOf(topic)} (${sizeOf(topic)})`}
            style=${{ ...tint(hueOf(topic.index)), left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius }}>
            <b>${topic.index}</b>${radius >= LABELLED_RADIUS && html`<bdi>${topic.label}</bdi>`}
          </a>`,
        )}
      </div>
    </div>`;
}

function placed(topics, width, height) {
  const total = topics.reduce((sum, topic) => sum + topic.size, 0) || 1;
  const [x, y] = [stretching(topics, "x", width), stretching(topics, "y", height)];
  const radius = (topic) =>
    Math.hypot(LEAST_RADIUS, Math.sqrt((COVER * width * height * topic.size) / total / Math.PI));
  const circles = topics.map((topic) => ({ topic, x: x(topic), y: y(topic), radius: radius(topic) }));
  for (let round = 0; round < NUDGES; round++) separate(circles, width, height);
  return circles;
}

/** Nudges overlapping circles apart, so that each can be seen and chosen. */
function separate(circles, width, height) {
  circles.forEach((one, at) => {
    for (const other of circles.slice(0, at)) {
      const [x, y] = [one.x - other.x || 0.1, one.y - other.y || 0.1 * (at % 3)];
      const overlap = (one.radius + other.radius + 2) / Math.sqrt(x * x + y * y) - 1;
      if (overlap <= 0) continue;
      Object.assign(one, { x: one.x + (x * overlap) / 2, y: one.y + (y * overlap) / 2 });
      Object.assign(other, { x: other.x - (x * overlap) / 2, y: other.y - (y * overlap) / 2 });
    }
  });
  for (const circle of circles) {
    const within = (value, length) => Math.min(Math.max(value, circle.radius), length - circle.radius);
    Object.assign(circle, { x: within(circle.x, width), y: within(circle.y, height) });
  }
}
