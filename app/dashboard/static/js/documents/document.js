// One document, in the tagged view.

import { cell, day, shortened } from "../formats.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link, useQuery } from "../routes.js";
import { readDocument } from "../tagging/reading.js";
import { Tagged } from "../tagging/tagged.js";

const [SHOWN_FIELDS, FIELD_CHARACTERS] = [8, 80];

/** The address may name a passage to mark, by its `start` and `end`. */
export function Document({ model, id }) {
  const { start, end } = useQuery();
  const reading = useLoaded(() => readDocument(model, id), [id]);
  const { date, meta = {} } = reading.data ?? {};
  // The file's own way of writing the date may be in another zone, and so name another day.
  const dated = date ? { ...meta, [model.corpus.read_as.date_column]: day(date) } : meta;
  const fields = Object.entries(dated)
    .filter(([, value]) => value !== null)
    .slice(0, SHOWN_FIELDS);
  return html`
    <header class="row baseline">
      <h2>Document <bdi>${id}</bdi></h2>
      ${fields.map(([name, value]) => html`<span class="quiet">${name}: <b>${shortened(cell(value), FIELD_CHARACTERS)}</b></span>`)}
      <a href=${link("models", model.id, "documents", { like: id })}>Find similar ones</a>
    </header>
    <${Loaded} from=${reading}>${(data) => html`
      <${Tagged} model=${model} reading=${data} passage=${end && { start: +start, end: +end }} />`}
    <//>`;
}
