// The first page: a place to drop a file, and what is already there.

import { Drop } from "./corpora/drop.js";
import { Field } from "./forms.js";
import { html, useState } from "./preact.js";
import { go, useQuery, useTitle } from "./routes.js";
import { Corpora, Models } from "./shelves.js";

export function Home() {
  const name = useQuery().name?.trim() || null;
  const [uploads, setUploads] = useState(0);
  useTitle();
  const show = ({ id }, isAlone) => (isAlone ? go("corpora", id) : setUploads((uploads) => uploads + 1));
  return html`
    <section class="hero">
      <div class="stack">
        <h1>What to fix first</h1>
        <p>Give it reviews, tickets or survey answers. It finds what people complain of and praise, what that costs your
          rating, and what has changed lately.</p>
      </div>
      <${Drop} onUploaded=${show} />
    </section>
    <section class="stack">
      <div class="row apart">
        <h2>Models</h2>
        <${Field} name="name" type="search" maxlength="200" aria-label="Find a model or a corpus" placeholder="Find a model or a corpus"
          resets=${{ models: null, corpora: null }} />
      </div>
      <${Models} query=${{ name }} none=${name ? "No model has these words in its name." : "None yet."} />
    </section>
    <${Corpora} key=${uploads} name=${name} />`;
}
