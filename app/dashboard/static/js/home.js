// The first page: a place to drop a file, and what is already there.

import { Drop } from "./corpora/drop.js";
import { Field } from "./forms.js";
import { html, useState } from "./preact.js";
import { go, useQuery, useTitle } from "./routes.js";
import { Corpora, Models } from "./shelves.js";

export function Home() {
  const { name } = useQuery();
  const [uploads, setUploads] = useState(0);
  useTitle();
  const show = (id, isAlone) => (isAlone ? go("corpora", id) : setUploads((uploads) => uploads + 1));
  return html`
    <section class="hero">
      <div class="stack">
        <h1>A topic for every word</h1>
        <p>Give it reviews, tickets or articles. It finds what they are about, then reads any text word by word, each
          in the sense that its neighbours give it.</p>
      </div>
      <${Drop} onUploaded=${show} />
    </section>
    <section class="stack">
      <div class="row apart">
        <h2>Models</h2>
        <${Field} name="name" type="search" maxlength="200" aria-label="Find a model" placeholder="Find a model by name"
          resets=${{ models: null }} />
      </div>
      <${Models} query=${{ name: name || null }} none=${name ? "No model has such a name." : "None yet. Drop a file to make the first."} />
    </section>
    <${Corpora} key=${uploads} />`;
}
