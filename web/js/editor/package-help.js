// Completion, signatures and hover help for the names of the machine's Python package.

import { syntaxTree } from "@codemirror/language";
import { hoverTooltip, showTooltip } from "@codemirror/view";
import { helpBox } from "./help-box.js";
import { pythonPackage } from "./package-names.js";

/** @typedef {import("@codemirror/state").EditorState} EditorState */
/** @typedef {import("./package-names.js").PythonName} PythonName */

/** How far into a file its imports are looked for, in characters. */
const HEAD = 10_000;
const IMPORT = /^\s*(?:import ([\w.]+)|from ([\w.]+) import (\w+))(?: as (\w+))?/gm;

/**
 * The names in the module that a file calls `written`, such as `nl`.
 *
 * @param {EditorState} state
 * @param {string} written
 */
function namesIn(state, written) {
  const [first, ...rest] = written.split(".");
  let path = written;
  for (const [, whole, from, part, alias] of state.sliceDoc(0, HEAD).matchAll(IMPORT))
    if ((alias ?? part) === first) path = [whole ?? `${from}.${part}`, ...rest].join(".");
  return pythonPackage.names.filter(({ module }) => module === path);
}

/** @param {PythonName} name */
const labelOf = ({ signature }) => signature.split("(")[0];

/**
 * @param {EditorState} state
 * @param {string} dotted Such as `nl.load`.
 */
function lookUp(state, dotted) {
  const [, module = "", label] = dotted.match(/^(.*)\.(\w+)$/) ?? [];
  return namesIn(state, module).find((name) => labelOf(name) === label);
}

/** @type {import("@codemirror/autocomplete").CompletionSource} */
export function packageCompletion(context) {
  const [, module, typed] = context.matchBefore(/[\w.]+\.\w*/)?.text.match(/^(.*)\.(\w*)$/) ?? [];
  const options = namesIn(context.state, module ?? "").map((name) => ({
    label: labelOf(name),
    detail: name.signature.slice(labelOf(name).length),
    info: () => helpBox(name.signature, ...name.help),
    boost: 2,
  }));
  return options.length > 0 ? { from: context.pos - typed.length, options } : null;
}

const hover = hoverTooltip(({ state }, position, side) => {
  const node = syntaxTree(state).resolveInner(position, side);
  const name =
    node.name === "PropertyName" && node.parent && lookUp(state, state.sliceDoc(node.parent.from, node.to));
  if (!name) return null;
  return {
    pos: node.from,
    end: node.to,
    above: true,
    create: () => ({ dom: helpBox(name.signature, ...name.help) }),
  };
});

/** Shows a function's signature while the cursor stands where one of its arguments is to be typed. */
const signature = showTooltip.compute(["doc", "selection"], (state) => {
  const { head } = state.selection.main;
  const before = state.sliceDoc(state.doc.lineAt(head).from, head);
  const call = before.length < 400 && before.match(/([\w.]+)\((?:(?:[^()]|\([^()]*\))*, ?)?$/);
  const name = call && lookUp(state, call[1]);
  return name
    ? { pos: head - call[0].length, above: true, create: () => ({ dom: helpBox(name.signature) }) }
    : null;
});

export const packageHelp = [hover, signature];
