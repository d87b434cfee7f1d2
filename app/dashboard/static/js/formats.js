// Numbers and dates for people.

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
export const percent = numbers({ style: "percent" });
export const finePercent = numbers({ style: "percent", minimumFractionDigits: 1 });

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const shortened = (text, length) =>
  text?.length >= length ? `${text.slice(0, length).replace(/\s\S{0,20}$/, "")}…` : text;
export const cell = (value) => (value == null || typeof value === "string" ? value : JSON.stringify(value));
