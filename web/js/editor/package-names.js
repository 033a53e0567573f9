// The names of the open machine's Python package. They are apart from `python.js`, which loads later.

/** @typedef {{module: string, signature: string, help: string[]}} PythonName */

/** @type {{names: PythonName[]}} */
export const pythonPackage = { names: [] };
