// The frame of every page, and which page an address shows.

import { Announcement } from "./announcement.js";
import { key } from "./api.js";
import { CorpusPage } from "./corpora/page.js";
import { Home } from "./home.js";
import { KeyForm } from "./key.js";
import { ModelPage } from "./models/page.js";
import { html, render, useLayoutEffect, useRef, useState } from "./preact.js";
import { Route, useRoute } from "./routes.js";
import { restoreScroll } from "./scrolling.js";

function Page({ parts: [kind, id, view, item] }) {
  if (kind === "models" && id) return html`<${ModelPage} key=${id} id=${id} view=${view} item=${item} />`;
  if (kind === "corpora" && id) return html`<${CorpusPage} key=${id} id=${id} view=${view} />`;
  return html`<${Home} />`;
}

function Dashboard() {
  const route = useRoute();
  const main = useRef();
  const [asking, setAsking] = useState(null);
  useLayoutEffect(() => addEventListener("unauthorized", () => setAsking({ needed: true })), []);
  useLayoutEffect(() => {
    // The link that led here may be gone, and the keyboard's place with it.
    if (document.activeElement === document.body) main.current.focus({ preventScroll: true });
    restoreScroll();
  }, [route.visit, asking]);
  function signOut() {
    key.forget();
    setAsking({ needed: true });
  }
  return html`
    <header class="masthead">
      <a class="brand" href="#/"><img src="dashboard/icon.svg" alt="" width="24" height="24" />contopic</a>
      ${
        key.get() &&
        !asking &&
        html`
        ${!key.mayWrite() && html`<span class="quiet">Read only</span>`}
        <button class="plain" onClick=${() => setAsking({ needed: false })}>Change key</button>
        <button class="plain" onClick=${signOut}>Sign out</button>`
      }
      <a href="docs">API</a>
    </header>
    <main ref=${main} tabindex="-1">
      <${Route.Provider} value=${route}>
        ${asking ? html`<${KeyForm} ...${asking} onDone=${() => setAsking(null)} />` : html`<${Announcement} /><${Page} parts=${route.parts} />`}
      <//>
    </main>`;
}

render(html`<${Dashboard} />`, document.body);
