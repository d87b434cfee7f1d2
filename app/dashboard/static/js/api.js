// Requests to the API. Paths are relative, so the dashboard also works behind a proxy's prefix.

import { queryString } from "./routes.js";

const UNREACHABLE = "The service does not answer. Check that it is running, then try again.";
const UNREADABLE =
  "This is a folder, or a file that has just changed. Zip the folder, or choose the file again.";

export const key = {
  get: () => sessionStorage.getItem("key"),
  /** Keeps a key, with what the service says that it may do. */
  async set(value) {
    const answer = await request(address("access"), { headers: { Authorization: `Bearer ${value}` } });
    sessionStorage.setItem("may write", (await answer.json()).may_write);
    sessionStorage.setItem("key", value);
  },
  forget: () => sessionStorage.removeItem("key"),
  mayWrite: () => !key.get() || sessionStorage.getItem("may write") !== "false",
};

export const get = async (path, query) => (await request(address(path, query))).json();
export const post = (path, body, query) => send("POST", address(path, query), body);
export const patch = (path, body) => send("PATCH", address(path), body);
export const remove = (path) => request(address(path), { method: "DELETE" });

export const address = (path, query = {}) => `v1/${path}${queryString(query)}`;

/** The items of all pages of a list. */
export async function every(path, query) {
  const items = [];
  let after;
  do {
    const page = await get(path, { ...query, limit: 1000, after });
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

/** Saves a file under the name that the service gives it. A link could not carry the key, or show an error. */
export async function download(url) {
  const response = await request(url);
  const naming = response.headers.get("Content-Disposition");
  const name = naming.match(/filename\*=UTF-8''(.+)/) ?? naming.match(/filename="(.+?)"/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name[1]) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Sends files. Unlike fetch, XMLHttpRequest tells how much has gone. */
export function upload(path, files, onProgress) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("POST", address(path));
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = async () => reject(new Error((await areReadable(files)) ? UNREACHABLE : UNREADABLE));
    sending.onload = () =>
      sending.status === 202 ? resolve(sending.response) : reject(failure(sending.status, sending.response));
    // Closing or reloading the page would lose the upload, so the browser asks first.
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    sending.onloadend = () => removeEventListener("beforeunload", warn);
    sending.send(form);
  });
}

const areReadable = (files) =>
  Promise.all(files.map((file) => file.stream().getReader().read())).then(
    () => true,
    () => false,
  );

async function send(method, url, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url, { method, headers, body: JSON.stringify(body) })).json();
}

async function request(url, { headers, ...options } = {}) {
  const response = await fetch(url, { ...options, headers: { ...authorization(), ...headers } }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  // A model is still tagging documents that its corpus has gained. The service itself waited before it said so.
  if (response.status === 409 && response.headers.has("Retry-After")) return request(url, { headers, ...options });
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
