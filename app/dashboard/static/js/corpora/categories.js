// The part of the training form that gives your own categories: pasted, or from a column.

import { linesIn } from "../editing/words.js";
import { counted, listed, shortened } from "../formats.js";
import { Choice, Field, Switch } from "../forms.js";
import { html } from "../preact.js";
import { useQuery } from "../routes.js";

const EXAMPLE = "Delivery\nFees: charges that the customer did not expect\nLost or stolen card";
const OTHERS = [
  ["topics", "makes further topics"],
  ["nearest", "goes to the nearest category"],
];
const BULLET = /^(?:[-*•]|\d+[.)])\s+/;

/** The options of a training that the form's fields ask for. */
export function categoryOptions({ categories, label_field, others }) {
  if (!others) return {};
  return { ...(label_field ? { label_field } : { categories: categoriesIn(categories) }), others: others === "topics" };
}

/**
 * A line is a label, and after a tab or a colon its description. Lines that begin alike, as "Billing: refunds" and
 * "Billing: late fees" do, are whole labels.
 */
function categoriesIn(text) {
  const lines = linesIn(text).map((line) => line.replace(BULLET, ""));
  const distinct = [...Map.groupBy(lines, (line) => line.toLowerCase()).values()].map(([first]) => first);
  const parted = (line) => line.match(line.includes("\t") ? /^(.+?)\s*\t\s*(.*)$/ : /^(.+?):\s+(.*)$/)?.slice(1) ?? [line];
  const byLabel = Map.groupBy(distinct, (line) => parted(line)[0].toLowerCase());
  return distinct.map((line) => {
    const [label, description] = parted(line);
    return byLabel.get(label.toLowerCase()).length > 1 ? { label: line.replace(/\s*\t\s*/g, ": ") } : { label, description };
  });
}

export function Categories({ corpus }) {
  const { source, others, label_field } = useQuery();
  const columns = Object.entries(corpus.read_as.column_types ?? {})
    .filter(([, { kind }]) => kind !== "date")
    .toSorted(([, a], [, b]) => (b.kind === "category") - (a.kind === "category"))
    .map(([name]) => [name]);
  const sources = [
    ["found", "Automatic"],
    ["pasted", "My categories"],
    ...(columns.length ? [["column", "From a column"]] : []),
  ];
  const isOwn = sources.slice(1).some(([name]) => name === source);
  return html`
    <div class="row"><${Switch} name="source" label="Start from" options=${sources} /></div>
    ${
      isOwn &&
      html`
      <input type="hidden" name="source" value=${source} />
      ${
        source === "pasted"
          ? html`<${Pasted} />`
          : html`
        <label class="row">Column of categories
          <${Choice} name="label_field" required value=${label_field} options=${[["", "Choose…"], ...columns]} />
        </label>
        <p class="quiet">The documents that have a value there are the examples. The column may be partly empty.</p>`
      }
      <label class="row">Text that fits none of them
        <${Choice} name="others" value=${others ?? (source === "pasted" ? "topics" : "nearest")} options=${OTHERS} />
      </label>`
    }`;
}

function Pasted() {
  const labels = categoriesIn(useQuery().categories ?? "").map(({ label }) => `“${label}”`);
  return html`
    <${Field} as="textarea" name="categories" rows="5" required aria-label="Categories" placeholder=${EXAMPLE} />
    <p class="quiet" role="status">
      ${
        labels.length
          ? `${counted(labels.length, "category", "categories")}: ${shortened(listed(labels), 400)}`
          : "One category a line, with any description after a colon. Two columns of a spreadsheet can be pasted too."
      }
    </p>`;
}
