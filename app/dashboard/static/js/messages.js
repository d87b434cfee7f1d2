// The service words its messages for programmers. Here they are put in the words of the screen.

/** The title of the control for each member of a request. */
export const CONTROLS = {
  text_column: "Text column",
  title_column: "Title column",
  id_column: "Id column",
  date_column: "Date column",
  date_order: "Date order",
  date_language: "Date language",
  decimal: "Decimal mark",
  format: "Format",
  sheet: "Sheet",
  header_row: "Header row",
  delimiter: "Separator",
  quoting: "Quotes",
  encoding: "Encoding",
  topics: "Topics",
  name: "Name",
  label: "Label",
  categories: "Categories",
  label_field: "Column of categories",
  seeds: "Seed words",
  stop_words: "Stop words",
  contains: "Search",
};
const JOBS = {
  read: "the reading of a file",
  train: "a training",
  edit: "an edit",
  discover: "a search for themes",
  add: "an addition",
  erase: "an erasure",
};

const OPTION = Object.keys(CONTROLS).join("|");
const API_WORD = /`[\w.]+`|\/v1\/|\/docs\b|X-Request-Id|\bcolumn_types\b|\bformat=(csv or|npz)/;
const control = (name) => `“${CONTROLS[name]}”`;

const REWORDINGS = [
  // body.topics: Input should be…
  [
    /\b(?:body|query|path)\.(\w+)[^ ]*: (?:Value error, )?/g,
    (_, name) => (CONTROLS[name] ? `${control(name)}: ` : ""),
  ],
  // set quoting=none; set delimiter or header_row
  [
    new RegExp(
      `(?<=\\b[Ss]et )(${OPTION})\\b(?:=(\\w+))?|\\b(?:[a-z]+_column|date_order|header_row)\\b(?!')`,
      "g",
    ),
    (whole, name = whole, value) =>
      CONTROLS[name] ? control(name) + (value ? ` to “${value}”` : "") : whole,
  ],
  [/`(topics|label_field)`(?! out)/g, (_, name) => control(name)],
  [/There is no (model|corpus|discovery) '.*'\. Check the id: it/g, "There is no such $1. It"],
  [/\bjob_\w+ \((\w+)\)/g, (_, kind) => JOBS[kind] ?? "another job"],
  [/\b(model|corpus) \1_[0-9a-f]{12,}/g, "$1"],
  [/^(model|corpus|job)_[0-9a-f]{12,}/g, "The $1"],
  [/\b(model|corpus|job|discovery)_[0-9a-f]{12,}/g, "a $1"],
];

/** A message with the titles of controls for options, and without ids or advice that only the API can follow. */
export function plainly(message) {
  const reworded = REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  const [first, ...advice] = reworded.split(/(?<=[.:]) /);
  return [first, ...advice.filter((clause) => !API_WORD.test(clause))].join(" ").replace(/:$/, ".");
}
