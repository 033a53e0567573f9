// The hashes of the site's inline scripts, which `cyclelab serve` puts in its content security policy.

import { createHash } from "node:crypto";
import { FRAME_SCRIPT } from "../python/frame.js";

export const scriptHashes = `sha256-${createHash("sha256").update(FRAME_SCRIPT).digest("base64")}\n`;
