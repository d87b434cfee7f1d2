import { get } from "../api.js";
import { useLoaded } from "../requests.js";

const LIKE_A_RATING = /rating|score|stars|sentiment|satisf|nps/i;

/** The corpus's columns that topics can be compared by, the likeliest first. */
export function useFields({ path, corpus: { read_as } }) {
  const promise = ({ name, kind, values }) =>
    4 * LIKE_A_RATING.test(name) + 2 * (values?.length > 1) + (kind === "numeric");
  const isOther = ({ name }) => name !== read_as.date_column && name !== read_as.title_column;
  return useLoaded(
    async () => (await get(`${path}/fields`)).items.filter(isOther).sort((a, b) => promise(b) - promise(a)),
    [path],
  );
}
