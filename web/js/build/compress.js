// Writes a Brotli copy beside each file, for servers that can send one.

import { readFile, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";

/** @param {string} path */
async function compressOne(path) {
  // The best quality would take a minute on these, which a first visit does not load.
  const params = { [constants.BROTLI_PARAM_QUALITY]: /\/python\/|engine/.test(path) ? 6 : 11 };
  await writeFile(`${path}.br`, await promisify(brotliCompress)(await readFile(path), { params }));
}

/** @param {string[]} paths */
export const compress = (paths) =>
  Promise.all(paths.filter((path) => /\.(wasm|m?js|css|json)$/.test(path)).map(compressOne));
