// Starts the Rust worker. A failure to load is rethrown, since the page never sees a rejected promise.

const glue = new URL("worker.js", import.meta.url).href;
import(glue).then((worker) => worker.default()).catch(reportError);
