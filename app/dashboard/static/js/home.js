// The first page: a place to drop a file, and what is already there.

import { remove } from "./api.js";
import { Drop } from "./corpora/drop.js";
import { count, moment } from "./formats.js";
import { Problem } from "./notices.js";
import { Pages } from "./pages.js";
import { html } from "./preact.js";
import { useAction } from "./requests.js";
import { link } from "./routes.js";
import { Table } from "./table.js";

const STATUS = {
  succeeded: "Ready",
  queued: "Waiting",
  running: "Running",
  failed: "Failed",
  cancelled: "Cancelled",
};

export const Home = () => html`
  <section class="hero">
    <div class="stack">
      <h1>A topic for every word</h1>
      <p>Give it reviews, tickets or articles. It finds what they are about, then reads any text word by word, each
        in the sense that its neighbours give it.</p>
    </div>
    <${Drop} />
  </section>
  <${Shelf} path="models" title="Models" unit="Topics" size=${(model) => model.options.topics} />
  <${Shelf} path="corpora" title="Corpora" unit="Documents" size=${(corpus) => corpus.documents} />`;

function Shelf({ path, title, unit, size }) {
  const deleting = useAction(async (item, reload) => {
    if (confirm(`Delete ${item.name ?? item.id} for good?`)) await remove(`${path}/${item.id}`).then(reload);
  });
  const row = (item, reload) => [
    html`<a href=${link(path, item.id)}>${item.name ?? item.id}</a>`,
    count(size(item)),
    STATUS[item.status],
    moment(item.created_at),
    html`<button class="plain" aria-label=${`Delete ${item.name ?? item.id}`}
      onClick=${() => deleting.run(item, reload)}>Delete</button>`,
  ];
  return html`<${Pages} path=${path} limit="10">${(items, reload) =>
    items.length > 0 &&
    html`
    <section class="stack shelf">
      <h2>${title}</h2>
      <${Problem} error=${deleting.error} />
      <${Table} name=${title} head=${["Name", unit, "Status", "Created", ""]}
        rows=${items.map((item) => row(item, reload))} />
    </section>`}<//>`;
}
