// The view that a model opens on: what to fix first, what changed lately, and the rating over time.

import { useFields } from "../answers/fields.js";
import { get, key } from "../api.js";
import { Verdict } from "../checking/review.js";
import { DateRange } from "../documents/dates.js";
import { Facts } from "../facts.js";
import { count, decimal, percent } from "../formats.js";
import { Choice } from "../forms.js";
import { plainly } from "../messages.js";
import { Loaded } from "../notices.js";
import { html } from "../preact.js";
import { useLoaded } from "../requests.js";
import { link, useQuery } from "../routes.js";
import { Lately } from "./lately.js";
import { OverTime } from "./over-time.js";
import { Rankings } from "./rankings.js";

export function Summary({ model }) {
  const { rating: asked, date_from, date_to } = useQuery();
  const dates = { date_from: date_from || null, date_to: date_to || null };
  const isDated = !!model.corpus.read_as.date_column;
  return html`<${Loaded} from=${useFields(model)}>${(fields) => {
    const ratings = fields.filter(({ type }) => type.kind === "rating");
    // A column that only its figures make a rating may be a code, so it counts only once it is chosen.
    const rating = ratings.find(({ name, type }) => (asked ? `by ${name}` === asked : !type.assumed))?.name;
    return html`
      ${
        model.verdict?.level === "poor" &&
        html`<${Verdict} model=${model}><a href=${link("models", model.id, "review")}>Review it</a><//>`
      }
      <${Controls} model=${model} ratings=${ratings} rating=${rating} isDated=${isDated} />
      <${Answer} model=${model} rating=${rating} dates=${dates} />
      ${
        isDated &&
        html`
        <div class="halves">
          <${Lately} model=${model} dates=${dates} />
          <${OverTime} model=${model} rating=${rating} dates=${dates} />
        </div>`
      }
      <${Lacking} model=${model} isRated=${ratings.length > 0} isDated=${isDated} />`;
  }}<//>`;
}

function Controls({ model, ratings, rating, isDated }) {
  const measures = [...ratings.map(({ name }) => [`by ${name}`, `effect on ${name}`]), ["count", "number of documents"]];
  return html`
    <div class="row">
      ${
        ratings.length > 0 &&
        html`<label class="inline">Rank by <${Choice} name="rating" value=${rating ? `by ${rating}` : "count"} options=${measures} /></label>`
      }
      ${isDated && html`<${DateRange} />`}
      <span class="grow"></span>
      ${key.mayWrite() && html`<a href=${link("corpora", model.corpus_id, "changes")}>Add or erase documents</a>`}
    </div>`;
}

async function loadAnswer({ path, sentiment }, rating, dates) {
  const saying = async (side) => sentiment?.value && (await get(`${path}/sizes`, { ...dates, sentiment: side })).documents;
  const [counts, impact, negative, positive] = await Promise.all([
    get(`${path}/sentiment`, dates),
    rating && get(`${path}/impact`, { ...dates, field: rating }),
    saying("negative"),
    saying("positive"),
  ]);
  return { counts, impact, negative, positive, dates };
}

function Answer({ model, rating, dates }) {
  const loading = useLoaded(() => loadAnswer(model, rating, dates), [rating, dates]);
  return html`<${Loaded} from=${loading}>${(answer) =>
    answer.counts.documents
      ? html`<${Totals} model=${model} ...${answer} /><${Rankings} model=${model} ...${answer} />`
      : html`<p class="panel">There is no document${(dates.date_from || dates.date_to) && " of these days"}.</p>`}
  <//>`;
}

function Totals({ model, counts: { documents, no_topic, no_topic_reasons: { no_answer } }, impact, negative, positive, dates }) {
  const linked = (figure, filters) => html`<a href=${link("models", model.id, "documents", { ...dates, ...filters })}>${figure}</a>`;
  const part = (name, number, filters, more = "") => [name, linked(percent(number / documents), filters), `${count(number)} of them${more}`];
  const [scale, accuracy] = [impact?.type.scale, model.quality.accuracy];
  const facts = [
    ["Documents", linked(count(documents))],
    impact && [`Mean ${impact.field}`, linked(decimal(impact.overall), { sort: impact.field }), scale && `on a scale of ${scale[0]} to ${scale[1]}`],
    model.sentiment?.value && part("Complain", negative, { sentiment: "negative" }),
    model.sentiment?.value && part("Praise", positive, { sentiment: "positive" }),
    no_topic > 0 && part("Fit no topic", no_topic, { topic: "none" }, no_answer > 0 ? `; ${count(no_answer)} gave no answer` : ""),
    accuracy && ["Accuracy", html`<a href=${link("models", model.id, "doubts")}>${percent(accuracy.value)}</a>`, "of your categories"],
  ];
  return html`<${Facts} of=${facts.filter(Boolean)} />`;
}

/** What a fuller answer would take. */
function Lacking({ model, isRated, isDated }) {
  const notes = [
    !model.sentiment?.value && `This model does not tell complaints from praise. ${plainly(model.sentiment?.reason ?? "")}`,
    !isRated && "With a column of ratings, topics are ranked by what they cost.",
    !isDated && "With a column of dates, this page shows what changed lately.",
  ].filter(Boolean);
  const columns = html`<a href=${link("corpora", model.corpus_id)}>See how the columns were read</a>`;
  return notes.length > 0 && html`<p class="quiet">${notes.join(" ")} ${!(isRated && isDated) && columns}</p>`;
}
