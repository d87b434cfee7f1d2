import { get } from "../api.js";
import { dateColumn, titleColumn } from "../corpora/roles.js";
import { useLoaded } from "../requests.js";

/** The corpus's columns that topics can be compared by, the likeliest first. */
export function useFields({ path, corpus }) {
  const promise = ({ kind, type, values }) =>
    4 * (type.kind === "rating" && !type.assumed) + 2 * (values?.length > 1) + (kind === "numeric" && !type.assumed);
  const isOther = ({ name }) => name !== dateColumn(corpus) && name !== titleColumn(corpus);
  return useLoaded(
    async () => (await get(`${path}/fields`)).items.filter(isOther).sort((a, b) => promise(b) - promise(a)),
    [path],
  );
}
