// Every view has an address, such as #/models/ID/documents?topic=3, which also holds what was chosen in it.

import { createContext, useContext, useLayoutEffect, useState } from "./preact.js";

// A longer query, such as a pasted book, is kept in the history's entry: browsers limit an address.
const LONGEST_QUERY = 100_000;

export const Route = createContext();

/** An object as "?name=value". A list repeats its name, and nulls are left out. */
export function queryString(query) {
  const pairs = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** The address of these parts, the last of which may be a query. */
export function link(...parts) {
  const query = typeof parts.at(-1) === "object" ? parts.pop() : {};
  return `#/${parts.map(encodeURIComponent).join("/")}${queryString(query)}`;
}

export const go = (...parts) => location.assign(link(...parts));

/** The query of the present address, with a list of values for each name. */
export function presentQuery() {
  const { query } = presentRoute();
  return Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
}

/** Changes the query of the present address, without a new step in the history. */
export function setQuery(changes) {
  const { parts } = presentRoute();
  const search = queryString({ ...presentQuery(), ...changes });
  const fits = search.length <= LONGEST_QUERY;
  history.replaceState(
    { ...history.state, search: fits ? null : search },
    "",
    link(...parts) + (fits ? search : ""),
  );
  dispatchEvent(new Event("querychange"));
}

/** Keeps a value with the present step of the history. It outlasts a reload and Back, but is in no link. */
export function keep(name, value) {
  history.replaceState({ ...history.state, [name]: value }, "");
  dispatchEvent(new Event("querychange"));
}

export const kept = (name) => history.state?.[name] ?? null;

export function useKept(name) {
  useContext(Route);
  return kept(name);
}

export const useQuery = () => Object.fromEntries(useContext(Route).query);

/** The values of a name that the query repeats. */
export const useQueryList = (name) => useContext(Route).query.getAll(name);

/** The present address's `parts` and `query`. `visit` changes with each step through the history. */
export function useRoute() {
  const [route, setRoute] = useState(presentRoute);
  useLayoutEffect(() => {
    addEventListener("hashchange", ({ timeStamp }) => setRoute({ ...presentRoute(), visit: timeStamp }));
    addEventListener("querychange", () => setRoute(({ visit }) => ({ ...presentRoute(), visit })));
  }, []);
  return route;
}

/** Names the browser's tab, the most particular part first. */
export function useTitle(...parts) {
  useLayoutEffect(() => {
    document.title = [...parts, "contopic"].filter(Boolean).join(" · ");
  });
}

function presentRoute() {
  const [, path, search] = location.hash.match(/^([^?]*)(.*)$/);
  const query = new URLSearchParams(history.state?.search ?? search);
  try {
    return { parts: path.split("/").slice(1).map(decodeURIComponent), query };
  } catch {
    return { parts: [], query };
  }
}
