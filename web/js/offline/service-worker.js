// Keeps the site for use with no network. Each version's files lie in a folder of their own and never
// change, so no page can mix two versions. The page itself comes from the network whenever that answers.

/** @type {{version: string, groups: Record<string, string[]>}} The build fills it in. */
const { version, groups } = JSON.parse("SITE_LISTING");
const PATIENCE_MS = 4000;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const cacheName = `${scope} ${version}`;
/** @param {string} path */
const urlOf = (path) => `${scope}${version}/${path}`;
/** Those of this site, the oldest first. Other sites may share the origin. */
const cacheNames = async () => (await caches.keys()).filter((name) => name.startsWith(`${scope} `));

/** @type {Map<string, Promise<void>>} */
const fetching = new Map();

/**
 * A group is kept whole or not at all.
 *
 * @param {string} group
 */
function keep(group) {
  const fetchAll = async () => {
    const [cache, urls] = [await caches.open(cacheName), groups[group].map(urlOf)];
    // What the page has just loaded comes from the browser's own cache.
    if (!(await cache.match(urls[0])))
      await cache.addAll(urls.map((url) => new Request(url, { cache: "force-cache" })));
  };
  const fetched = fetching.get(group) ?? fetchAll().finally(() => fetching.delete(group));
  fetching.set(group, fetched);
  return fetched;
}

/** It takes over only with all that earlier versions had kept, so that what worked offline still does. */
async function install() {
  const page = await fetch(scope, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(`${version}/`)) throw new Error("the site is being updated");
  const wanted = new Set(["start"]);
  for (const name of await cacheNames()) {
    const kept = await (await caches.open(name)).keys();
    for (const [group, [first]] of Object.entries(groups)) {
      if (kept.some(({ url }) => url === `${name.replace(" ", "")}/${first}`)) wanted.add(group);
    }
  }
  await Promise.all([...wanted].map(keep));
  // A redirected response may not answer a navigation, so it is stored as a new one.
  await (await caches.open(cacheName)).put(scope, new Response(await page.blob(), { headers: page.headers }));
  await worker.skipWaiting();
}

/** One earlier version stays, for tabs that are still open on it. */
async function activate() {
  const older = (await cacheNames()).filter((name) => name !== cacheName);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function openPage(request) {
  const [live, kept] = [fetch(request), await caches.match(scope, { cacheName })];
  if (!kept) return live;
  const sound = live.then((response) => (response.status < 500 ? response : kept)).catch(() => kept);
  return Promise.race([sound, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => {
  const used = Object.keys(groups).filter((group) =>
    groups[group].some((path) => event.data.includes(urlOf(path))),
  );
  event.waitUntil(Promise.allSettled(used.map(keep)));
});
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.startsWith(scope) ? request.url.slice(scope.length).split(/[?#]/)[0] : undefined;
  if (request.mode === "navigate" && (path === "" || path === "index.html")) {
    event.respondWith(openPage(request));
  } else if (request.method === "GET" && /^v[0-9a-f]{12}\//.test(path ?? "")) {
    event.respondWith(
      caches.match(request, { ignoreSearch: true, ignoreVary: true }).then((kept) => kept ?? fetch(request)),
    );
  }
});
