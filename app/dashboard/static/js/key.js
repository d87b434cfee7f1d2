import { key } from "./api.js";
import { submitted } from "./forms.js";
import { html } from "./preact.js";
import { useTitle } from "./routes.js";

/** Asks for an API key, which is kept until the tab closes. It is `needed` if the service refused the last. */
export function KeyForm({ needed, onDone }) {
  useTitle("API key");
  const keep = (fields) => {
    key.set(fields.key.trim());
    onDone();
  };
  return html`
    <form class="panel stack narrow" onSubmit=${submitted(keep)}>
      <h1>Enter your API key</h1>
      ${needed && key.get() && html`<p class="notice error" role="alert">The service does not know that key.</p>`}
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
