// The library's kernels, as files that a person might have.

import { existsSync, readFileSync } from "node:fs";

/** Takes a task's id and a file's name, such as `vliw-add/starter.vliw` or `cuda-reduce/0-starter.cu`. */
export function kernelPath(name) {
  const [task, file] = name.split("/");
  if (task.startsWith("cuda-")) return `crates/cuda/machine/content/kernels/${name.slice("cuda-".length)}`;
  const folder = task.replaceAll("-", "_");
  return ["vliw", "neuron"]
    .map((machine) => `crates/${machine}/machine/src/tasks/${folder}/${file}`)
    .find(existsSync);
}

export const kernel = (name) => readFileSync(kernelPath(name), "utf8");
