// Loads the annex when it is first wanted. Rust can import only statically.

/** @type {Promise<{show(scene: Uint8Array, onRequest: Function): boolean}> | undefined} */
let annex;
let attempts = 0;

async function load() {
  // A browser remembers a failed import by its URL.
  const module = await import(new URL(`annex.js${attempts++ ? `?${attempts}` : ""}`, import.meta.url).href);
  await module.default();
  return module;
}

/**
 * @param {Uint8Array} scene
 * @param {(request: Uint8Array) => void} onRequest
 * @returns {Promise<boolean>} Whether the annex has loaded, and understood it.
 */
export async function showAnnex(scene, onRequest) {
  annex ??= load();
  try {
    return (await annex).show(scene, onRequest);
  } catch {
    annex = undefined;
    return false;
  }
}
