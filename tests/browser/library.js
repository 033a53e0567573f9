// The library's kernels, as files that a person might have.

import { existsSync, readFileSync } from "node:fs";

/** Takes a task's id and a file's name, such as `vliw-add/starter.vliw`. */
export function kernelPath(name) {
  const [task, file] = name.split("/");
  const folder = task.replaceAll("-", "_");
  return ["vliw", "neuron", "cuda"]
    .map((machine) => `crates/${machine}/machine/src/tasks/${folder}/${file}`)
    .find(existsSync);
}

export const kernel = (name) => readFileSync(kernelPath(name), "utf8");
