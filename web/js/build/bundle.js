// Puts everything but the Rust into a site: scripts, styles, the manual, models and Python.

import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { build } from "esbuild";
import { renderManual } from "./manual.js";

const MODELS = "crates/model-lab/lab/models";
const PYODIDE = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "pyodide-lock.json",
  "python_stdlib.zip",
];

/**
 * @param {string} site The site's folder.
 * @param {Record<string, string>} extraScripts The source of each further script, by its name in the site.
 */
export async function bundle(site, extraScripts) {
  /** @type {import("esbuild").BuildOptions} */
  const options = { outdir: site, bundle: true, format: "esm", minify: true, logLevel: "warning" };
  await build({
    ...options,
    splitting: true,
    entryPoints: {
      download: "web/js/download.js",
      editor: "web/js/editor/index.js",
      files: "web/js/files.js",
      later: "web/styles/later.css",
      loader: "web/js/loader.js",
      sandbox: "web/js/python/sandbox.js",
      "worker-entry": "web/js/worker-entry.js",
      start: "web/js/start.js",
      styles: "web/styles/index.css",
    },
  });
  await build({ ...options, entryPoints: { "python/worker": "web/js/python/worker.js", ...extraScripts } });

  copyFileSync("web/icon.svg", `${site}/icon.svg`);
  renderManual(`${site}/manual`);
  addDiagrams(`${site}/diagrams`);
  cpSync(MODELS, `${site}/models`, {
    recursive: true,
    filter: (path) => path === MODELS || /\.(onnx|pt2)$/.test(path),
  });
  addPython(`${site}/python`);
}

/**
 * Adds each task's diagram, under the task's id.
 *
 * @param {string} folder
 */
function addDiagrams(folder) {
  mkdirSync(folder, { recursive: true });
  for (const path of readdirSync("crates", { recursive: true, encoding: "utf8" })) {
    if (basename(path) !== "diagram.svg") continue;
    // The folder of a CUDA task is named without the start of its id.
    const id = (path.startsWith("cuda") ? "cuda-" : "") + basename(dirname(path)).replaceAll("_", "-");
    copyFileSync(`crates/${path}`, `${folder}/${id}.svg`);
  }
}

/**
 * Adds Pyodide, NumPy and the stand-in packages, with a manifest of their sizes for the progress bar.
 *
 * @param {string} folder
 */
function addPython(folder) {
  const roots = readdirSync("crates")
    .map((name) => `crates/${name}/python`)
    .filter((root) => existsSync(root));
  const runtime = roots.flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".py"))
      .map((name) => [name.replaceAll("\\", "/"), readFileSync(`${root}/${name}`, "utf8")]),
  );
  writeFileSync(`${folder}/runtime.json`, JSON.stringify(Object.fromEntries(runtime)));

  /** @param {string} path */
  function copy(path) {
    copyFileSync(path, `${folder}/${basename(path)}`);
    return basename(path);
  }
  /** @param {string[]} names */
  const sizes = (names) =>
    Object.fromEntries(names.map((name) => [name, statSync(`${folder}/${name}`).size]));

  const wheels = readdirSync(".tools/wheels").filter((name) => name.endsWith(".whl"));
  const manifest = {
    Python: sizes([
      "worker.js",
      "runtime.json",
      ...PYODIDE.map((name) => copy(`node_modules/pyodide/${name}`)),
    ]),
    NumPy: sizes(wheels.map((name) => copy(`.tools/wheels/${name}`))),
  };
  writeFileSync(`${folder}/manifest.json`, JSON.stringify(manifest));
}
