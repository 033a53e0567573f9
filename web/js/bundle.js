// Bundles the page's JavaScript and styles into the site that Trunk is building.

import { build } from "esbuild";

await build({
  entryPoints: {
    editor: "web/js/editor/index.js",
    files: "web/js/files.js",
    "worker-entry": "web/js/worker-entry.js",
    styles: "web/styles/index.css",
  },
  outdir: process.env.TRUNK_STAGING_DIR ?? "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  logLevel: "warning",
});
