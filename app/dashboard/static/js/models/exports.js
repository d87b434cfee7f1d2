// Downloads.

import { address, download, key } from "../api.js";
import { Problem } from "../notices.js";
import { html } from "../preact.js";
import { useAction } from "../requests.js";

const EXPORTS = [
  {
    path: "exports/theta",
    title: "Documents",
    formats: ["csv", "parquet"],
    needsCorpus: true,
    about: "Your own rows and columns, with each document's top topic and the share of every topic (θ).",
  },
  {
    path: "exports/tags",
    title: "Tags",
    formats: ["csv", "parquet"],
    needsCorpus: true,
    about: "A row for each word in each document: where it stands, and its likeliest topics.",
  },
  {
    path: "phi",
    title: "Words",
    formats: ["csv", "parquet", "npz"],
    about: "A row for each word of the vocabulary, with its weight in every topic (Φ).",
  },
  {
    path: "exports/pyldavis",
    title: "pyLDAvis",
    formats: ["json"],
    needsCorpus: true,
    about: "The arguments of pyLDAvis.prepare, with the same topic numbers as here.",
  },
  {
    path: "exports/model",
    title: "Model",
    formats: ["contopic"],
    about: "The whole model in one file, without your documents, for another installation to import.",
  },
];

export function Exports({ model }) {
  const fetching = useAction(download);
  const button = ({ path, title, formats }, format) => {
    const url = address(`${model.path}/${path}`, formats.length > 1 ? { format } : {});
    const filename = `${model.id}-${path.split("/").at(-1)}.${format}`;
    const withKey = (event) => {
      event.preventDefault();
      fetching.run(url, filename);
    };
    return html`<a class="button" href=${url} download=${filename} aria-label=${`${title} as ${format}`}
      aria-disabled=${fetching.busy} onClick=${key.get() && withKey}>↓ .${format}</a>`;
  };
  return html`
    <p class="quiet">In the <a href="docs">API</a> and on the command line, this model is <code>${model.id}</code>.</p>
    <div class="cards">
      ${EXPORTS.filter(({ needsCorpus }) => model.corpus || !needsCorpus).map(
        (each) => html`
        <section class="panel card">
          <h2>${each.title}</h2>
          <p class="quiet">${each.about}</p>
          <footer class="row">${each.formats.map((format) => button(each, format))}</footer>
        </section>`,
      )}
    </div>
    ${fetching.busy && html`<p class="waiting" role="status">Downloading…</p>`}
    <${Problem} error=${fetching.error} />`;
}
