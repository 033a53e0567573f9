// Writes a Brotli copy beside each file of a release build, for servers that can send one.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const names =
  process.env.TRUNK_PROFILE === "release" ? readdirSync(site, { recursive: true, encoding: "utf8" }) : [];
for (const name of names.filter((name) => /\.(wasm|m?js|css|json)$/.test(name))) {
  // The best quality would take most of a minute on Python's files, which a first visit does not load.
  const params = { [constants.BROTLI_PARAM_QUALITY]: name.startsWith("python") ? 6 : 11 };
  writeFileSync(`${site}/${name}.br`, brotliCompressSync(readFileSync(`${site}/${name}`), { params }));
}
