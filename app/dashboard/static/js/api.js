// Requests to the API. Paths are relative, so the dashboard also works behind a proxy's prefix.

const UNREACHABLE = "The service does not answer. Check that it is running, then try again.";

export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (value) => sessionStorage.setItem("key", value),
};

export const get = async (path, query) => (await request(address(path, query))).json();
export const post = (path, body) => send("POST", path, body);
export const patch = (path, body) => send("PATCH", path, body);
export const remove = (path) => request(address(path), { method: "DELETE" });

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `v1/${path}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

/** The items of all pages of a list. */
export async function every(path) {
  const items = [];
  let after;
  do {
    const page = await get(path, { limit: 1000, after });
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

/** A link cannot carry the key, so with one the file is fetched first. */
export async function download(url, filename) {
  const href = URL.createObjectURL(await (await request(url)).blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Send files as a corpus. Unlike fetch, XMLHttpRequest tells how much has gone. */
export function upload(files, choices, onProgress) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("POST", address("corpora", choices));
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = () => reject(new Error(`${UNREACHABLE} A folder has to be zipped first.`));
    sending.onload = () =>
      sending.status === 202 ? resolve(sending.response) : reject(failure(sending.status, sending.response));
    sending.send(form);
  });
}

async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(address(path), { method, headers, body: JSON.stringify(body) })).json();
}

async function request(url, { headers, ...options } = {}) {
  const response = await fetch(url, { ...options, headers: { ...headers, ...authorization() } }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return response;
}

function authorization() {
  return key.get() ? { Authorization: `Bearer ${key.get()}` } : {};
}

function failure(status, problem) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  return Object.assign(new Error(problem?.detail ?? `The service answered ${status}. Try again.`), {
    status,
  });
}
