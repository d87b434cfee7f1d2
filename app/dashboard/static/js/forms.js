// Reading forms, and controls whose values are kept in the address.

import { html, useLayoutEffect, useState } from "./preact.js";
import { setQuery, useQuery, useQueryList } from "./routes.js";

const PAUSE_MS = 300;

/** A submit handler that passes the form's fields by name, and the value of the button that was pressed. */
export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)), event.submitter?.value);
};

/** The properties of a field that calls `save` when the typing pauses, or the field is left. */
export function useTyping(saved, save) {
  const [typed, setTyped] = useState(null);
  function settle() {
    if (typed !== null) save(typed);
    setTyped(null);
  }
  useLayoutEffect(() => {
    const timer = typed !== null && setTimeout(settle, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return { value: typed ?? saved, onInput: ({ target }) => setTyped(target.value), onBlur: settle };
}

/** A field that the address keeps under its `name`. Changing it makes the `resets` to the query too. */
export function Field({ as: tag = "input", name, initial = "", resets, ...properties }) {
  const typing = useTyping(useQuery()[name] ?? initial, (text) =>
    setQuery({ ...resets, [name]: text === `${initial}` ? null : text }),
  );
  return html`<${tag} name=${name} ...${typing} ...${properties} />`;
}

/** A choice among `options`, each [value, title], that the address keeps under its `name`. */
export const Choice = ({ name, value = "", options, resets, ...properties }) => html`
  <select name=${name} onChange=${({ target }) => setQuery({ ...resets, [name]: target.value || null })} ...${properties}>
    ${options.map(([each, title = each]) => html`<option key=${each} value=${each} selected=${`${each}` === `${value}`}>${title}</option>`)}
  </select>`;

/** The same for a few options, all in sight. The first is the default. */
export function Switch({ name, label, options, resets }) {
  const value = useQuery()[name] ?? options[0][0];
  return html`
    <div class="switch" role="group" aria-label=${label}>
      ${options.map(
        ([each, title]) => html`
        <button type="button" aria-pressed=${each === value} onClick=${() => setQuery({ ...resets, [name]: each })}>${title}</button>`,
      )}
    </div>`;
}

/** A checkbox that puts its `value` into the list that the address keeps under `name`. */
export function Tick({ name, value, ...properties }) {
  const list = useQueryList(name);
  const others = list.filter((each) => each !== value);
  return html`<input type="checkbox" checked=${others.length < list.length} ...${properties}
    onChange=${({ target }) => setQuery({ [name]: target.checked ? [...others, value] : others })} />`;
}
