import { key } from "./api.js";
import { submitted } from "./forms.js";
import { Problem } from "./notices.js";
import { html } from "./preact.js";
import { useAction } from "./requests.js";
import { useTitle } from "./routes.js";

const UNKNOWN = { detail: "The service does not know that key." };

/** Asks for an API key, which is kept until the tab closes. It is `needed` if the service refused the last. */
export function KeyForm({ needed, onDone }) {
  useTitle("API key");
  const { run, error } = useAction((fields) => key.set(fields.key.trim()).then(onDone));
  const isUnknown = error ? error.status === 401 : needed && key.get();
  return html`
    <form class="panel stack narrow" onSubmit=${submitted(run)}>
      <h1>Enter your API key</h1>
      <${Problem} error=${isUnknown ? UNKNOWN : error} />
      <label>API key
        <input name="key" type="password" required pattern="[ -~]+" ref=${(input) => input?.focus()} />
      </label>
      <p class="quiet">
        A write key can upload and train; a read key can browse and tag. It is kept until this tab closes.
      </p>
      <div class="row">
        <button class="primary">Continue</button>
        ${!needed && html`<button type="button" onClick=${onDone}>Cancel</button>`}
      </div>
    </form>`;
}
