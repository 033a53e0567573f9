// The code editor: CodeMirror, told what to show by the Rust side.

import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { basics, loadAids } from "./basics.js";
import { bundleText } from "./bundle-text.js";
import { breakpointLines, gutters, setCosts, setSlotUse } from "./gutters.js";
import { markedLines, setMarks } from "./marks.js";
import { pythonPackage } from "./package-names.js";

/**
 * @typedef {object} Problem
 * @property {number} line Counted from 1.
 * @property {[number, number] | undefined} columns In characters; the whole line if absent.
 * @property {"error" | "warning" | "info"} severity
 * @property {string} message
 */

const language = new Compartment();

/**
 * A plain editor for one Python file. It gives the function that removes it.
 *
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {string} doc
 * @param {((text: string) => void) | null} onEdit With none, it is read-only.
 */
export function showPython(parent, label, doc, onEdit) {
  const listener = EditorView.updateListener.of(
    ({ state, docChanged }) => docChanged && onEdit?.(state.doc.toString()),
  );
  const extensions = [
    basics(label),
    lineNumbers(),
    language.of([]),
    listener,
    onEdit ? [] : [EditorState.readOnly.of(true), EditorView.lineWrapping],
  ];
  const view = new EditorView({ parent, doc, extensions });
  import("./python.js").then(({ support }) => view.dispatch({ effects: language.reconfigure(support) }));
  return () => view.destroy();
}

export class Editor {
  /** @type {Map<string, EditorState>} Each file keeps its undo history and breakpoints while another shows. */
  #hidden = new Map();
  #key = "";
  #isReplacing = false;
  /** @type {typeof import("./aids.js") | undefined} It is loaded when there is first a problem to mark. */
  #aids;
  /** @type {Problem[]} */
  #problems = [];
  #view;
  #bundleText;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {import("./bundle-text.js").Vocabulary} vocabulary
   * @param {(key: string, text: string) => void} onEdit
   * @param {(line: number) => void} onCursor
   * @param {(lines: Uint32Array) => void} onBreakpoints
   * @param {(length: number) => boolean} mayGrowTo
   */
  constructor(parent, vocabulary, onEdit, onCursor, onBreakpoints, mayGrowTo) {
    this.#bundleText = bundleText(vocabulary);
    this.#extensions = [
      gutters(vocabulary.engines),
      markedLines,
      EditorState.transactionFilter.of((edit) =>
        !edit.docChanged || this.#isReplacing || mayGrowTo(edit.newDoc.length) ? edit : [],
      ),
      basics("Program"),
      EditorView.updateListener.of(({ state, startState, docChanged, transactions }) => {
        if (docChanged && !this.#isReplacing) onEdit(this.#key, state.doc.toString());
        if (transactions.some((transaction) => transaction.isUserEvent("select"))) {
          onCursor(state.doc.lineAt(state.selection.main.head).number);
        }
        const lines = breakpointLines(state);
        if (lines.join() !== breakpointLines(startState).join()) onBreakpoints(Uint32Array.from(lines));
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  /**
   * Shows a file. New text for a file already seen arrives as an edit, so that it can be undone.
   *
   * @param {string} key
   * @param {string} text
   * @param {"bundles" | "python" | "cuda" | "plain"} kind
   * @param {boolean} isReadOnly
   */
  show(key, text, kind, isReadOnly) {
    const view = this.#view;
    if (key !== this.#key) {
      if (!view.state.readOnly) this.#hidden.set(this.#key, view.state);
      this.#key = key;
      const own = [
        language.of(kind === "bundles" ? this.#bundleText : []),
        EditorState.readOnly.of(isReadOnly),
      ];
      view.setState(
        this.#hidden.get(key) ?? EditorState.create({ doc: text, extensions: [own, this.#extensions] }),
      );
      view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head, { y: "center" }) });
      if (kind === "python" || kind === "cuda") {
        (kind === "python" ? import("./python.js") : import("./cuda.js")).then(
          ({ support }) => key === this.#key && view.dispatch({ effects: language.reconfigure(support) }),
        );
      }
    }
    if (view.state.doc.toString() !== text) {
      this.#isReplacing = true;
      const selection = { anchor: Math.min(view.state.selection.main.head, text.length) };
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, selection });
      this.#isReplacing = false;
    }
  }

  /** @param {Problem[]} problems */
  setProblems(problems) {
    this.#problems = problems;
    if (!this.#aids) {
      if (problems.length > 0) void this.#markOnceLoaded();
      return;
    }
    const { doc } = this.#view.state;
    const diagnostics = problems
      .filter(({ line }) => line >= 1 && line <= doc.lines)
      .map(({ line, columns, severity, message }) => {
        const { from, to, text } = doc.line(line);
        /** @param {number} column */
        const offset = (column) => from + [...text.slice(0, 2 * column)].slice(0, column).join("").length;
        const [start, end] = columns?.map(offset) ?? [to - text.trimStart().length, to];
        return { from: start, to: end, severity, message };
      });
    this.#view.dispatch(this.#aids.setDiagnostics(this.#view.state, diagnostics));
  }

  async #markOnceLoaded() {
    this.#aids = await loadAids();
    if (this.#aids) this.setProblems(this.#problems);
  }

  /** @param {import("./package-names.js").PythonName[]} names */
  setPythonNames(names) {
    pythonPackage.names = names;
    // Someone who has typed ahead of the names gets their suggestions now, as if after a keystroke.
    const { head } = this.#view.state.selection.main;
    if (this.#view.hasFocus && /\.\w*$/.test(this.#view.state.sliceDoc(Math.max(0, head - 80), head)))
      this.#view.dispatch({ userEvent: "input.type" });
  }

  /** @param {Uint32Array} rows For each line: its number, the slots used on each engine, then their limits. */
  setSlotUse(rows) {
    this.#view.dispatch({ effects: setSlotUse.of(rows.slice()) });
  }

  /** @param {Uint32Array} rows For each line: its number, its cycles, its percentage of the run, and 1 if modelled. */
  setCosts(rows) {
    this.#view.dispatch({ effects: setCosts.of(rows.slice()) });
  }

  /**
   * @param {"selected" | "suspect"} kind
   * @param {Uint32Array} lines
   */
  mark(kind, lines) {
    this.#view.dispatch({ effects: setMarks.of({ kind, lines: [...lines] }) });
  }

  focus() {
    this.#view.focus();
  }

  /** @param {number} line */
  scrollTo(line) {
    const { doc } = this.#view.state;
    const { from } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    this.#view.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "nearest", yMargin: 60 }),
    });
  }
}
