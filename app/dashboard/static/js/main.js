// The frame of every page, and which page an address shows.

import { key } from "./api.js";
import { CorpusPage } from "./corpora/page.js";
import { Home } from "./home.js";
import { KeyForm } from "./key.js";
import { ModelPage } from "./models/page.js";
import { html, render, useEffect, useLayoutEffect, useRef, useState } from "./preact.js";
import { useRoute } from "./routes.js";

function Page({ route: [kind, id, ...rest] }) {
  if (kind === "models" && id)
    return html`<${ModelPage} key=${id} id=${encodeURIComponent(id)} route=${rest} />`;
  if (kind === "corpora" && id) return html`<${CorpusPage} key=${id} id=${encodeURIComponent(id)} />`;
  return html`<${Home} />`;
}

function Dashboard() {
  const route = useRoute();
  const main = useRef();
  const [asking, setAsking] = useState(null);
  useLayoutEffect(() => addEventListener("unauthorized", () => setAsking({ refused: !!key.get() })), []);
  useEffect(() => {
    // The link that led here may be gone, and the keyboard's place with it.
    if (document.activeElement === document.body) main.current.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.join("/"), asking]);
  return html`
    <header class="masthead">
      <a class="brand" href="#/"><img src="dashboard/icon.svg" alt="" width="24" height="24" />contopic</a>
      ${key.get() && !asking && html`<button class="plain" onClick=${() => setAsking({})}>Change key</button>`}
      <a href="docs">API</a>
    </header>
    <main ref=${main} tabindex="-1">
      ${asking ? html`<${KeyForm} ...${asking} onDone=${() => setAsking(null)} />` : html`<${Page} route=${route} />`}
    </main>`;
}

render(html`<${Dashboard} />`, document.body);
