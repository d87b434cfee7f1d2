// A sample of the documents on a plane.

import { Excerpt } from "../excerpt.js";
import { count, counted } from "../formats.js";
import { stretching, useWidth } from "../measuring.js";
import { Loaded } from "../notices.js";
import { hueOf, tint } from "../palette.js";
import { html, useMemo, useState } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, setQuery, useQuery } from "../routes.js";
import { TopicLink } from "../topics/name.js";

const [HEIGHT, MARGIN, SNIPPET_CHARACTERS] = [560, 10, 200];
const NAME = { width: 130, height: 26 };
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** With something to be `like`, it shows the `limit` closest documents, as the list does. */
export function DocumentMap({ model, filters, like, limit }) {
  const closest = like && { search: like.text, like: like.document_id, limit };
  return html`<${Loaded} from=${useAnswer(`${model.path}/map/documents`, { ...filters, ...closest })}>${(map) =>
    map.items.length > 0
      ? html`<${Dots} model=${model} map=${map} isSearch=${!!like} />`
      : html`<p class="panel">No document matches, or none has words to place it by.</p>`}<//>`;
}

function Dots({ model, map: { items, documents }, isSearch }) {
  const [plane, width] = useWidth();
  const [pointedId, point] = useState(null);
  const { dot: pinnedId } = useQuery();
  function pin(id) {
    point(null);
    setQuery({ dot: id });
  }
  const dots = useMemo(() => {
    const [x, y] = [stretching(items, "x", width, MARGIN), stretching(items, "y", HEIGHT, MARGIN)];
    const placed = items.map((item) => ({ ...item, x: x(item), y: y(item) }));
    return placed.sort((a, b) => (a.topic ?? -1) - (b.topic ?? -1) || a.x - b.x);
  }, [items, width]);
  const drawing = useMemo(() => html`<${Drawing} model=${model} dots=${dots} />`, [dots]);
  const shown = dots.find(({ id }) => id === (pointedId ?? pinnedId));

  function nearest({ clientX, clientY }) {
    const { left, top } = plane.current.getBoundingClientRect();
    const distances = dots.map(({ x, y }) => Math.hypot(left + x - clientX, top + y - clientY));
    return dots[distances.indexOf(Math.min(...distances))]?.id;
  }
  function step(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    pin(dots.at((dots.indexOf(shown) + STEPS[event.key]) % dots.length).id);
  }
  return html`
    <div class="mapped">
      <div class="panel">
        <div class="plane" ref=${plane} style=${{ height: HEIGHT }} tabindex="0" role="application"
          aria-label="Map of the documents. The arrow keys move from one to the next."
          onMouseMove=${(event) => point(nearest(event))} onMouseLeave=${() => point(null)}
          onClick=${(event) => pin(nearest(event))} onKeyDown=${step}>
          ${width > 0 && drawing}
          ${shown && html`<span class="pointer" style=${{ left: shown.x, top: shown.y }}></span>`}
        </div>
      </div>
      <aside class=${shown && pinnedId ? "panel stack pointed" : "panel stack"} aria-live="polite">
        ${
          shown
            ? html`
          ${shown.topic === null ? html`<i>No topic</i>` : html`<${TopicLink} modelId=${model.id} topic=${model.topics[shown.topic]} />`}
          <${Excerpt} text=${shown.snippet} length=${SNIPPET_CHARACTERS} />
          <a href=${link("models", model.id, "documents", shown.id)}>Open document <bdi>${shown.id}</bdi></a>`
            : html`
          <p class="quiet">
            Shown: ${isSearch ? `the ${counted(items.length, "closest document")}` : `${count(items.length)} of ${counted(documents, "document")} with words to place them by`}.
            ${" "}Neighbours are alike, and grey ones fit no topic. Point at one to read it, and choose it to keep it here.
          </p>`
        }
      </aside>
    </div>`;
}

const Drawing = ({ model, dots }) => html`
  <svg aria-hidden="true">
    ${dots.map(({ x, y, topic }) => html`<circle class="tinted" style=${tint(topic === null ? null : hueOf(topic))} cx=${x} cy=${y} r="3.5" />`)}
  </svg>
  ${names(dots).map(
    ({ topic, x, y }) => html`
    <span class="name tinted" aria-hidden="true" style=${{ ...tint(hueOf(topic)), left: x, top: y - NAME.height / 2, maxWidth: NAME.width }}>
      <b>${topic}</b> <bdi>${model.topics[topic].label}</bdi>
    </span>`,
  )}`;

/** Where to name each topic: at its most central document, unless a larger topic's name is in the way. */
function names(dots) {
  const groups = [
    ...Map.groupBy(
      dots.filter(({ topic }) => topic !== null),
      ({ topic }) => topic,
    ).values(),
  ];
  const right = Math.max(...dots.map(({ x }) => x));
  const placed = [];
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    const distances = group.map((one) =>
      group.reduce((sum, { x, y }) => sum + Math.hypot(x - one.x, y - one.y), 0),
    );
    const central = group[distances.indexOf(Math.min(...distances))];
    const name = { ...central, x: Math.max(Math.min(central.x, right - NAME.width / 2), NAME.width / 2) };
    if (placed.every(({ x, y }) => Math.abs(x - name.x) > NAME.width || Math.abs(y - name.y) > NAME.height))
      placed.push(name);
  }
  return placed;
}
