// Starts the Rust worker that this one is named for. A failure to load is rethrown, since the page never sees a rejected promise.

const glue = new URL(`${self.name}.js`, import.meta.url).href;
import(glue).then((worker) => worker.default()).catch(reportError);
