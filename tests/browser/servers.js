// Servers of a test's own, on loopback: cyclelab's with an empty database, and a plain static host.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export async function startCyclelab(program, flags) {
  const child = spawn(program, ["serve", "--site", "dist", ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [url] = String(await once(child.stdout, "data")).match(/http\S+/);
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill();
    await ended;
  };
  return { url, stop };
}

/** Serves the site under a sub-path. `server` is what its host has written into `index.html`. */
export async function startStaticHost(server = "") {
  const host = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/^\/lab\//, "") || "index.html";
    const file = await readFile(`dist/${path}`).catch(() => null);
    response.writeHead(file ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" });
    const named = () => String(file).replace(/(name="cyclelab-server" content=")/, `$1${server}`);
    response.end(path === "index.html" ? named() : (file ?? "Not found"));
  }).listen(0, "127.0.0.1");
  await once(host, "listening");
  return {
    url: `http://127.0.0.1:${host.address().port}/lab/`,
    stop: () => host.close().closeAllConnections(),
  };
}
