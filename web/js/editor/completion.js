// The list of suggestions and its keys. It opens with nothing chosen, so that Enter is still a line break.

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  currentCompletions,
  moveCompletionSelection,
  selectedCompletionIndex,
  setSelectedCompletion,
  startCompletion,
} from "@codemirror/autocomplete";
import { EditorState, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { whereHelpful } from "./suggestions.js";

/** @typedef {import("@codemirror/view").Command} Command */

/** How far from the cursor names are looked for, in characters. */
const REACH = 100_000;
const PROSE = /#.*|"""[\s\S]*?"""/g;

/** Offers the names that the file's code uses elsewhere. */
const namesInFile = whereHelpful((context) => {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/\w*/)?.from ?? pos;
  // After a dot, the file's own variables would only bury the members that can stand there.
  if ((from === pos && !explicit) || state.sliceDoc(from - 2, from).match(/^\w\.$/)) return null;
  const around = `${state.sliceDoc(Math.max(0, from - REACH), from)} ${state.sliceDoc(pos, pos + REACH)}`;
  const names = new Set(around.replace(PROSE, " ").match(/\b[a-z_]\w*/gi));
  return { from, options: Array.from(names, (label) => ({ label })) };
});

/** @type {Command} Accepts the chosen suggestion, or else the first. */
function acceptBest(view) {
  if (currentCompletions(view.state).length === 0) return false;
  if (selectedCompletionIndex(view.state) === null) view.dispatch({ effects: setSelectedCompletion(0) });
  return acceptCompletion(view);
}

/** @type {(command: Command) => Command} Leaves a key its usual meaning until the person is in the list. */
const onceInList = (command) => (view) => selectedCompletionIndex(view.state) !== null && command(view);

export const completion = [
  autocompletion({ icons: false, selectOnOpen: false, defaultKeymap: false, interactionDelay: 0 }),
  EditorState.languageData.of(() => [{ autocomplete: namesInFile }]),
  Prec.highest(
    keymap.of([
      { key: "Ctrl-Space", run: startCompletion },
      { mac: "Alt-`", run: startCompletion },
      { mac: "Alt-i", run: startCompletion },
      { key: "Escape", run: closeCompletion },
      { key: "Tab", run: acceptBest },
      { key: "ArrowDown", run: moveCompletionSelection(true) },
      { key: "ArrowUp", run: onceInList(moveCompletionSelection(false)) },
      { key: "PageDown", run: onceInList(moveCompletionSelection(true, "page")) },
      { key: "PageUp", run: onceInList(moveCompletionSelection(false, "page")) },
      { key: "Enter", run: onceInList(acceptCompletion) },
    ]),
  ),
];
