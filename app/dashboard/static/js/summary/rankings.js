// Complaints and praise by what they do to the rating, or as much of that as the model and its corpus can tell.

import { Excerpt } from "../excerpt.js";
import { count, counted, decimal, percent, signed } from "../formats.js";
import { html } from "../preact.js";
import { useAnswer } from "../requests.js";
import { link, setQuery, useQuery } from "../routes.js";
import { TopicLink } from "../topics/name.js";

const [FIRST_ROWS, QUOTE_CHARACTERS] = [5, 160];
const NO_SUBJECT = ["background", "incoherent", "language"];
const OPINIONS = [
  { sentiment: "negative", member: "complaint", title: "What to fix first", none: "Nobody complains of a subject." },
  { sentiment: "positive", member: "praise", title: "What people praise", none: "Nobody praises a subject." },
];

export const hasSubject = ({ general, findings }) => !general && !findings.some(({ kind }) => NO_SUBJECT.includes(kind));

/**
 * Each ranking has rows, of a topic's `index` and `documents`. They are ranked by `weight`, and show a `figure`
 * and a `detail`.
 */
export function Rankings({ model, counts, impact, dates }) {
  const rankings = rankingsOf(model, counts, impact);
  return html`
    <div class=${rankings.length > 1 ? "halves" : "stack"}>
      ${rankings.map((ranking) => html`<${Ranking} key=${ranking.title} model=${model} dates=${dates} ...${ranking} />`)}
    </div>`;
}

function rankingsOf(model, counts, impact) {
  const isRated = impact?.documents > 0;
  if (model.live[0].size_of === "words") return [byWords(model.live)];
  if (model.sentiment?.value) return OPINIONS.map((opinion) => (isRated ? byCost(opinion, counts, impact) : byOpinions(opinion, counts)));
  return isRated ? [-1, 1].map((sign) => byMean(sign, counts, impact)) : [bySize(counts)];
}

function byCost(opinion, counts, { field, items }) {
  // On some scales 1 is the best. The bad end is the one that complaints pull towards.
  const pull = (member) => items.reduce((sum, item) => sum + (item[member].total ?? 0), 0);
  const sign = Math.sign(pull("complaint") - pull("praise")) * (opinion.member === "complaint" ? 1 : -1);
  const rows = byOpinions(opinion, counts).rows.map((row) => {
    const { effect, low, high, total } = items[row.index][opinion.member];
    if (effect === null) return { ...row, weight: 0, figure: "–" };
    const each = `${signed(effect)} in each (${signed(low)} to ${signed(high)})`;
    const isUnsure = low <= 0 && high >= 0;
    return { ...row, weight: sign * total, figure: signed(total, 3), detail: isUnsure ? `${each}, which may be chance` : each, isUnsure };
  });
  return { ...opinion, about: `By how far it moves the mean ${field}, with all else that people say held equal.`, rows };
}

const byOpinions = (opinion, counts) => ({
  ...opinion,
  about: "By the share of all documents that do so.",
  rows: counts.items.map((item) => sized(item.index, item[opinion.sentiment], counts)),
});

const byMean = (sign, counts, { field, items }) => ({
  title: `Goes with a ${sign < 0 ? "lower" : "higher"} ${field}`,
  about: `By how far the documents that mention a topic move the mean ${field}.`,
  none: "No topic does.",
  rows: items
    .filter(({ effect }) => sign * effect > 0)
    .map(({ index, mean, low, high, effect, direction }) => ({
      ...sized(index, counts.items[index].documents, counts),
      weight: sign * effect,
      figure: signed(effect, 3),
      detail: `mean ${decimal(mean)}${low === null ? "" : ` (${decimal(low)} to ${decimal(high)})`}${direction ? "" : ", which may be chance"}`,
      isUnsure: !direction,
    })),
});

const bySize = (counts) => ({
  title: "What the documents are about",
  about: "By the share of all documents that mention each topic.",
  none: "No document mentions a subject.",
  rows: counts.items.map(({ index, documents }) => sized(index, documents, counts)),
});

/** In a corpus of a few long documents, such as one book, counting them says nothing. */
const byWords = (topics) => ({
  title: "What the text is about",
  about: "By each topic's share of the words.",
  none: "No topic has a clear subject.",
  rows: topics.map(({ index, size }) => ({ index, weight: size, figure: percent(size) })),
});

const sized = (index, documents, counts) => ({ index, documents, weight: documents, figure: percent(documents / counts.documents) });

function Ranking({ model, dates, title, about, none, sentiment, rows }) {
  const { all } = useQuery();
  const mentioned = rows.filter(({ documents }) => documents !== 0).sort((a, b) => b.weight - a.weight || b.documents - a.documents);
  const { ranked = [], apart = [] } = Object.groupBy(mentioned, ({ index }) => (hasSubject(model.topics[index]) ? "ranked" : "apart"));
  const filters = { ...dates, sentiment };
  const mentionsOf = ({ index, documents }) =>
    documents ? link("models", model.id, "documents", { mentions: index, ...filters }) : link("models", model.id, "topics", index);
  const heaviest = Math.max(ranked[0]?.weight, Number.MIN_VALUE);
  const row = (each, rank) => html`
    <li key=${each.index} class=${each.isUnsure && "unsure"}>
      <div class="leaf">
        <b><${TopicLink} modelId=${model.id} topic=${model.topics[each.index]} /></b>
        <a class="figure" href=${mentionsOf(each)}>${each.figure}</a>
      </div>
      <span class="bar" style=${{ "--share": Math.max(each.weight / heaviest, 0) }}></span>
      ${
        each.documents &&
        html`<p class="quiet"><a href=${mentionsOf(each)}>${counted(each.documents, "document")}</a>${each.detail && ` · ${each.detail}`}</p>`
      }
      ${rank < FIRST_ROWS && html`<${Quote} model=${model} index=${each.index} filters=${filters} />`}
    </li>`;
  return html`
    <section class=${`panel stack tight ranking ${sentiment ?? ""}`} aria-label=${title}>
      <h2>${title}</h2>
      <p class="quiet">${ranked.length ? about : none}</p>
      <ol>${ranked.slice(0, all ? undefined : FIRST_ROWS).map(row)}</ol>
      ${
        ranked.length > FIRST_ROWS &&
        html`<button class="plain" onClick=${() => setQuery({ all: all ? null : "yes" })}>${all ? "Show fewer" : `Show all ${count(ranked.length)}`}</button>`
      }
      ${
        apart.length > 0 &&
        html`
        <p class="quiet">
          Not ranked, for want of a clear subject:${" "}
          ${apart.map((each, at) => html`${at > 0 && "; "}<a href=${mentionsOf(each)}><bdi>${model.topics[each.index].label}</bdi> (${each.documents ? count(each.documents) : each.figure})</a>`)}
        </p>`
      }
    </section>`;
}

function Quote({ model, index, filters }) {
  const { data, stale } = useAnswer(`${model.path}/topics/${index}/passages`, { ...filters, limit: 1, offsets: "utf16" });
  if (stale || !data?.items.length) return null;
  const [{ text, start, end, document_id }] = data.items;
  return html`
    <a class="quote" href=${link("models", model.id, "documents", document_id, { start, end })}>
      <${Excerpt} text=${text} length=${QUOTE_CHARACTERS} />
    </a>`;
}
