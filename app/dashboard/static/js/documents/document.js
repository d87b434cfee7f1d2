// One document: its text in the tagged view, and all its columns.

import { dateColumn } from "../corpora/roles.js";
import { cell, day } from "../formats.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { readable } from "../readable.js";
import { useLoaded } from "../requests.js";
import { link, useQuery } from "../routes.js";
import { readDocument } from "../tagging/reading.js";
import { Tagged } from "../tagging/tagged.js";
import { isAskedFor, isMovable, MoveDocuments } from "./moving.js";
import { Details } from "./summaries.js";

/** The address may name a passage to mark: by its `start` and `end`, or as the filters `mentions` and `sentiment` do. */
export function Document({ model, id }) {
  const query = useQuery();
  const reading = useLoaded(() => readDocument(model, id), [id]);
  return html`
    <header class="row baseline">
      <div class="grow run-in">
        <h2>Document <bdi>${id}</bdi></h2>
        <span class="quiet">${reading.data && html`<${Details} model=${model} document=${reading.data} />`}</span>
      </div>
      <a href=${link("models", model.id, "documents", { like: id })}>Find similar ones</a>
      ${
        reading.data &&
        isMovable(reading.data) &&
        html`<${MoveDocuments} model=${model} ids=${[id]} filters=${query}>Move to another topic<//>`
      }
    </header>
    <${Loaded} from=${reading}>${(data) => html`
      <${Tagged} model=${model} reading=${data} passage=${passageOf(data, query)}>
        <${Columns} model=${model} reading=${data} />
      <//>`}
    <//>`;
}

function passageOf({ mentions }, { start, end, ...filters }) {
  if (end) return { start: +start, end: +end };
  const isFiltered = mentions.length > 1 && (filters.mentions || filters.sentiment);
  return isFiltered ? mentions.find((mention) => isAskedFor(mention, filters)) : null;
}

function Columns({ model, reading: { date, meta } }) {
  // The file's own way of writing the date may be in another zone, and so name another day.
  const dated = date ? { ...meta, [dateColumn(model.corpus)]: day(date) } : meta;
  const filled = Object.entries(dated).filter(([, value]) => (value ?? "") !== "");
  if (filled.length === 0) return null;
  return html`
    <dl class="panel own-columns" aria-label="Its columns">
      ${filled.map(([name, value]) => html`<div><dt class="quiet" dir="auto">${name}</dt><dd dir="auto">${readable(cell(value))}</dd></div>`)}
    </dl>`;
}
