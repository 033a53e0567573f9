// Moves the built files into a folder that is named for their contents, and points the page and the
// service worker at it.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { scriptHashes } from "./hashes.js";

/** What is kept together for use offline. A file is in the first group that it matches. */
const GROUPS = Object.entries({
  numpy: /\.whl$/,
  python: /^(python\/|tile)/,
  lab: /^(lab|engine|download|models\/)/,
  traces: /^trace/,
  cuda: /^cuda/,
  rest: /^(pages|files-worker|vliw-worker|later|manual\/|diagrams\/(?!tree-walk)|python-|aids-)/,
  start: /./,
});

/**
 * @param {string} site The site's folder.
 * @returns {string[]} The paths of all the site's files but the pages.
 */
export function finish(site) {
  const files = readdirSync(site, { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => statSync(`${site}/${path}`).isFile())
    .sort();
  const workerSource = readFileSync("web/js/offline/service-worker.js", "utf8");
  const hash = files.reduce(
    (sum, path) => sum.update(path).update(readFileSync(`${site}/${path}`)),
    createHash("sha256"),
  );
  const version = `v${hash.update(workerSource).digest("hex").slice(0, 12)}`;

  const moved = readdirSync(site).filter((name) => name !== "index.html");
  mkdirSync(`${site}/${version}`);
  for (const name of moved) renameSync(`${site}/${name}`, `${site}/${version}/${name}`);

  const assets = files.filter((path) => path !== "index.html");
  const groups = groupForOffline(assets, readFileSync(`${site}/${version}/editor.js`, "utf8"));
  writeFileSync(
    `${site}/service-worker.js`,
    workerSource.replace('"SITE_LISTING"', JSON.stringify(JSON.stringify({ version, groups }))),
  );

  const reload = assets.includes("reload.js") ? '<script type="module" src="reload.js"></script>' : "";
  const page = readFileSync(`${site}/index.html`, "utf8")
    .replace(/<link\s+data-trunk[^>]*>/, "")
    .replace("</head>", `${reload}</head>`)
    .replace(/(href|src)="([\w.-]+)"/g, `$1="${version}/$2"`)
    .replace(/\n\s*\n/g, "\n");
  writeFileSync(`${site}/index.html`, page);
  writeFileSync(`${site}/embed.html`, page.replace("<html", "<html data-embedded"));
  writeFileSync(`${site}/script-hashes.txt`, scriptHashes);
  return [`${site}/service-worker.js`, ...assets.map((path) => `${site}/${version}/${path}`)];
}

/**
 * @param {string[]} assets
 * @param {string} editor The text of the editor's script.
 */
function groupForOffline(assets, editor) {
  /** @param {string} path */
  function groupOf(path) {
    // Of the chunks that the bundler shares out, a first visit needs only those that the editor imports at once.
    const isLate = path.startsWith("chunk-") && !editor.includes(`"./${path}"`);
    return isLate ? "rest" : GROUPS.find(([, pattern]) => pattern.test(path))?.[0];
  }
  const groups = Object.fromEntries(
    GROUPS.map(([name]) => [name, assets.filter((path) => groupOf(path) === name)]),
  );
  // An update knows a group by its first file, so that must keep its name.
  for (const paths of Object.values(groups))
    paths.sort((a, b) => Number(a.includes("-")) - Number(b.includes("-")));
  return groups;
}
