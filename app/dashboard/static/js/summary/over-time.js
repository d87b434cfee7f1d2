// The rating over time. With no rating it is the share that complain, and with no sentiment the documents.

import { get } from "../api.js";
import { Plot } from "../chart.js";
import { count, decimal, percent } from "../formats.js";
import { Loaded } from "../notices.js";
import { hueOf } from "../palette.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link } from "../routes.js";
import { daysOf, periodName } from "./periods.js";

export function OverTime({ model, rating, dates }) {
  const load = rating ? meanRating : model.sentiment?.value ? complaining : volume;
  const course = useLoaded(() => load(model.path, dates, rating), [rating, dates]);
  return html`
    <section class="panel stack tight" aria-label="Over time">
      <${Loaded} from=${course}>${({ title, about = "", period, items, filters, series, ...drawing }) => {
        const name = `${title}, by ${period}`;
        const groups = items.map((item) => ({
          documents: item.documents,
          href: link("models", model.id, "documents", { ...daysOf(item, dates), ...filters }),
        }));
        return html`
          <h2>${name}</h2>
          <p class="quiet">${about} Each point leads to its documents.</p>
          <${Plot} name=${name} across=${period} labels=${items.map(({ start }) => periodName(start, period))} groups=${groups}
            series=${[{ label: title, hue: hueOf(0), ...series }]} ...${drawing} />`;
      }}<//>
    </section>`;
}

async function meanRating(path, dates, field) {
  const { period, items } = await get(`${path}/means`, { ...dates, field });
  const [data, low, high] = ["mean", "low", "high"].map((member) => items.map((item) => (item.documents > 1 ? item[member] : null)));
  const about = `The band is the 95% interval. A ${period} with only one value is left out.`;
  return { title: `Mean ${field}`, about, period, items, series: { data, low, high }, format: decimal };
}

async function complaining(path, dates) {
  const filters = { sentiment: "negative" };
  const { period, items } = await get(`${path}/trends`, dates);
  const complaints = await get(`${path}/trends`, { ...dates, ...filters, period });
  const counts = new Map(complaints.items.map(({ start, documents }) => [start, documents]));
  const data = items.map(({ start, documents }) => (documents ? (counts.get(start) ?? 0) / documents : null));
  return { title: "Share that complain", period, items, filters, series: { data }, format: percent, fromZero: true };
}

async function volume(path, dates) {
  const { period, items } = await get(`${path}/trends`, dates);
  const data = items.map(({ documents }) => documents);
  return { title: "Documents", period, items, series: { data }, format: count, fromZero: true };
}
