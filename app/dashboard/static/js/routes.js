// Every view has an address, such as #/models/ID/topics/3.

import { useEffect, useState } from "./preact.js";

export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
export const go = (...parts) => location.assign(link(...parts));

/** The parts of the present address. */
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}
