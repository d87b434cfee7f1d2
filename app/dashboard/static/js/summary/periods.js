// Calendar periods, which the API gives by their first day and the first day after them.

const DAY_MS = 86_400_000;
// How much of its first day names a period.
const NAMING_CHARACTERS = { day: 10, week: 10, month: 7, quarter: 7, year: 4, decade: 4 };

export const PERIODS = Object.keys(NAMING_CHARACTERS);

/** The filters that keep a period's documents, within any `dates` that were chosen. */
export function daysOf({ start, end }, dates = {}) {
  const last = new Date(Date.parse(end) - DAY_MS).toISOString().slice(0, 10);
  return {
    date_from: dates.date_from > start ? dates.date_from : start,
    date_to: dates.date_to && dates.date_to < last ? dates.date_to : last,
  };
}

/** Such as "5 – 11 Aug 2024". */
export function spanOf(period) {
  const { date_from, date_to } = daysOf(period);
  return new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" }).formatRange(new Date(date_from), new Date(date_to));
}

export const periodName = (start, period) => start.slice(0, NAMING_CHARACTERS[period]);
