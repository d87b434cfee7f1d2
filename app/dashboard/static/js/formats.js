// Numbers, dates and text for people.

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

const numbers = (options) => {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "–" : format(value));
};

export const count = numbers({ maximumFractionDigits: 0 });
export const figure = numbers({
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
/** For an axis whose ticks may lie close together. */
export const precise = numbers({ maximumSignificantDigits: 6 });
export const percent = numbers({ style: "percent" });
export const finePercent = numbers({ style: "percent", minimumFractionDigits: 1 });
export const decimal = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const signed = (value, decimals = 2) =>
  numbers({ signDisplay: "exceptZero", minimumFractionDigits: decimals, maximumFractionDigits: decimals })(value).replace("-", "−");

export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const nameOf = ({ id, name }) => name ?? `Unnamed ${id.split("_")[0]}`;
/** A document's date, in UTC like the filters and the trends. */
export const day = (date) => date.replace(/T00:00:00.*/, "").replace(/T(\d\d:\d\d).*/, " $1 UTC");
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const shortened = (text, length) =>
  text?.length >= length ? `${text.slice(0, length).replace(/\s\S{0,20}$/, "")}…` : text;
export function cell(value) {
  if (Array.isArray(value)) return value.map(cell).join("; ");
  return value == null || typeof value === "string" ? value : JSON.stringify(value);
}

/** The direction of most of a text's letters. A browser's `dir="auto"` looks only at the first. */
export function directionOf(text) {
  const letters = text.slice(0, 2000).match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

/** What tells two corpora apart, also when they were read from one file. */
export const contentsOf = ({ documents, read_as }) =>
  [
    documents != null && counted(documents, "document"),
    read_as?.sheet && `sheet “${read_as.sheet}”`,
    read_as?.text_column && `column “${read_as.text_column}”`,
  ]
    .filter(Boolean)
    .join(" · ");

/** Options [value, title], the newest first. Those with one title are numbered, from the oldest. */
export function toldApart(options) {
  const alike = Map.groupBy(options, ([, title]) => title);
  return options.map((option) => {
    const [value, title] = option;
    const twins = alike.get(title);
    return twins.length > 1 ? [value, `${title} (${twins.length - twins.indexOf(option)})`] : option;
  });
}
