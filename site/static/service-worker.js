// Keeps the site for offline use. site.Assemble fills in the release.
//
// A release's files lie in a folder of their own and never change, so they come from the store.
// The page, which names its release, comes from the network whenever that answers. Nothing else,
// and so no answer of the API, is touched.

const RELEASE = "{{release}}";
const FILES = ["{{files}}"];
const PATIENCE_MS = 3000;

const scope = /** @type {ServiceWorkerScope} */ (/** @type {unknown} */ (self));
const home = new URL(".", location.href).href;
// Copies of the site under other paths of this host share the store.
const prefix = `tubular ${home} `;

/** Stores the whole release or fails, and then the release before it stays in use. */
async function install() {
  const page = await fetch("index.html", { cache: "no-cache" });
  const text = await page.text();
  if (!page.ok || !text.includes(RELEASE)) throw new Error("the page belongs to another release");
  const store = await caches.open(prefix + RELEASE);
  await Promise.all(FILES.map((name) => keep(store, name)));
  await store.put(home, new Response(text, { headers: page.headers }));
  await scope.skipWaiting();
}

/**
 * @param {Cache} store
 * @param {string} name
 */
async function keep(store, name) {
  const response = await fetch(name);
  // Some hosts answer with a page for a file that they do not have yet.
  if (!response.ok || response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(`the host lacks ${name}`);
  await store.put(name, response);
}

/** Drops the older releases but the last, which a tab may still be running. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + RELEASE);
  const pages = await Promise.all(older.map((cacheName) => caches.match(home, { cacheName })));
  const last = pages.findLastIndex(Boolean);
  await Promise.all(older.filter((_, i) => i !== last).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** @param {Request} request */
async function newestPage(request) {
  const stored = await caches.match(home, { cacheName: prefix + RELEASE });
  const fresh = fetch(request, { cache: "no-cache" });
  if (!stored) return fresh;
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, stored));
  return Promise.race([fresh.then((response) => (response.status < 500 ? response : stored), () => stored), late]);
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(activate()));
scope.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.split(/[?#]/)[0];
  if (request.method !== "GET") return;
  if (request.mode === "navigate" && (address === home || address === `${home}index.html`)) {
    event.respondWith(newestPage(request));
  } else if (address.startsWith(`${home}release-`)) {
    event.respondWith(caches.match(address, { ignoreVary: true }).then((stored) => stored ?? fetch(request)));
  }
});
