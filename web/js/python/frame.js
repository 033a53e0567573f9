// The frame that Python's worker runs in. Its only job is to lend its restrictions to the worker, and to end it when asked.

const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval' blob: data:; worker-src blob: data:";

/** The frame is under the page's policy too, which allows this script by its hash. */
export const FRAME_SCRIPT = `
let worker;
onmessage = ({ source, data, ports }) => {
  if (source !== parent) return;
  worker?.terminate();
  if (!data) return;
  worker = new Worker("data:text/javascript," + encodeURIComponent(data), { type: "module" });
  worker.postMessage(null, ports);
};
`;

export const FRAME = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${FRAME_SCRIPT}</script>`;
