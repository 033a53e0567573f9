// What every editor in the page has.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const later = new Compartment();

/** Without a network they may not come, and the editor then does without them. */
export const loadAids = () => import("./aids.js").catch(() => undefined);

/** @param {EditorView} view */
async function addAids(view) {
  const module = await loadAids();
  if (module && later.get(view.state) !== module.aids)
    view.dispatch({ effects: later.reconfigure(module.aids) });
  return module;
}

/** @param {EditorView} view */
function find(view) {
  addAids(view).then((module) => module?.openSearchPanel(view));
  return true;
}

/**
 * Takes text of several lines that arrives at once, as it does from dictation or a text expander. Left to
 * the browser, it makes CodeMirror read the whole file back from the page, and lose a line break where the
 * lines that are drawn meet those that are not.
 *
 * @param {InputEvent} event
 * @param {EditorView} view
 */
function insertLines({ inputType, data }, view) {
  if (inputType !== "insertText" || !data?.includes("\n") || view.state.readOnly) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input", scrollIntoView: true });
  return true;
}

/** @param {string} label */
export const basics = (label) => [
  history(),
  drawSelection(),
  highlightActiveLine(),
  indentOnInput(),
  syntaxHighlighting(classHighlighter),
  later.of([]),
  EditorState.allowMultipleSelections.of(true),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  EditorView.domEventObservers({
    focus: (_, view) => void addAids(view),
    keydown: (_, view) => void addAids(view),
  }),
  EditorView.domEventHandlers({ beforeinput: insertLines }),
  // The page opens dropped files itself, and takes Mod-Enter to mean Run.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  keymap.of([
    { key: "Mod-Enter", run: () => true },
    { key: "Mod-f", run: find },
    ...defaultKeymap,
    ...historyKeymap,
    indentWithTab,
  ]),
];
