// The form that adds a topic.

import { Field, submitted, Switch } from "../forms.js";
import { html } from "../preact.js";
import { setQuery, useQuery } from "../routes.js";
import { linesIn, wordsIn } from "./words.js";

// By the member of the edit: the title, an example, and how the typed text is read.
const SOURCES = {
  words: ["Words", "refund, invoice, charge", wordsIn],
  description: ["A description", "Customers who want their money back", (text) => text.trim()],
  texts: ["Example texts", "One text a line", linesIn],
};

export function Adding({ model }) {
  const { add } = useQuery();
  const source = Object.hasOwn(SOURCES, add) ? add : "words";
  const [title, example, read] = SOURCES[source];
  function send({ subject, label }) {
    if (read(subject).length)
      model.edit([{ op: "add", [source]: read(subject), label: label.trim() || null }]);
    else setQuery({ subject: null });
  }
  return html`
    <form class="panel stack" onSubmit=${submitted(send)}>
      <div class="row">
        <h2>Add a topic from</h2>
        <${Switch} name="add" label="Add from" options=${Object.entries(SOURCES).map(([name, [title]]) => [name, title])} />
      </div>
      <${Field} as="textarea" name="subject" rows="2" required aria-label=${title} placeholder=${example} />
      <div class="row">
        <label class="inline">Label <${Field} name="label" maxlength="200" placeholder="automatic" /></label>
        <button class="primary">Add the topic</button>
        <button type="button" onClick=${() => setQuery({ add: null })}>Cancel</button>
      </div>
    </form>`;
}
