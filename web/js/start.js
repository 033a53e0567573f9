// Starts the app, and has the service worker keep what this visit uses.

/** The rest of the app is fetched for offline use only once a visit proves to be more than a glance. */
const GLANCE_MS = 10_000;

async function keepForOffline() {
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
  /** @param {string[]} urls */
  const tell = async (urls) => (await navigator.serviceWorker.ready).active?.postMessage(urls);
  const tellAll = () => tell(performance.getEntriesByType("resource").map(({ name }) => name));
  navigator.serviceWorker.addEventListener("controllerchange", tellAll);
  addEventListener("online", tellAll);
  new PerformanceObserver((loads) => tell(loads.getEntries().map(({ name }) => name))).observe({
    type: "resource",
    buffered: true,
  });
  await staying;
  tell([new URL("pages.js", import.meta.url).href]);
}

const staying = new Promise((resolve) => {
  setTimeout(resolve, GLANCE_MS);
  for (const event of ["keydown", "pointerdown"])
    addEventListener(event, resolve, { once: true, capture: true });
});
// A browser that is short of room clears a site's storage, unless the site has asked to keep it. Firefox
// puts that question to the person, so it waits until they have put something in.
const working = new Promise((resolve) => {
  for (const event of ["input", "paste", "drop"])
    addEventListener(event, resolve, { once: true, capture: true });
});
// In another site's frame, nothing is kept.
const isEmbedded = "embedded" in document.documentElement.dataset;
if (!isEmbedded) working.then(() => navigator.storage?.persist?.()).catch(() => {});
// `cyclelab watch` takes a new port each time, so each run would leave a cache behind.
const isWatching = location.hash.startsWith("#/watch");
try {
  await (await import(new URL("app.js", import.meta.url).href)).default();
} catch (error) {
  const notice = document.querySelector("#app .empty");
  if (notice)
    notice.textContent = `cyclelab could not start (${error}). Check the connection, and reload. It needs a browser from 2023 or later.`;
}
// Browsers refuse a service worker over plain HTTP and in some private windows, and the page does without.
if (!isWatching && !isEmbedded) keepForOffline().catch(() => {});

export {};
