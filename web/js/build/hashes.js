// Lists the hashes of the site's inline scripts, which `cyclelab serve` puts in its content security policy.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { FRAME_SCRIPT } from "./python/frame.js";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const inline = readFileSync(`${site}/index.html`, "utf8").matchAll(/<script[^>]*>(.+?)<\/script>/gs);
const scripts = [FRAME_SCRIPT, ...[...inline].map((match) => match[1])];
const hashes = scripts.map((script) => `sha256-${createHash("sha256").update(script).digest("base64")}\n`);
writeFileSync(`${site}/script-hashes.txt`, hashes.join(""));
