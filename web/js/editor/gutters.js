// The gutters: line numbers that take breakpoints, cycles for each line, and each bundle's slot use.

import { ChangeSet, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { GutterMarker, gutter, keymap, lineNumberMarkers, lineNumbers } from "@codemirror/view";

/** @typedef {import("@codemirror/state").StateEffectType<Uint32Array>} RowsEffect */
/** @typedef {import("@codemirror/view").EditorView} EditorView */

/** @typedef {(figures: Uint32Array, largest: Uint32Array) => HTMLElement} Draw It is given the largest of each figure too. */

/** @type {RowsEffect} */
export const setSlotUse = StateEffect.define();
/** @type {RowsEffect} */
export const setCosts = StateEffect.define();
/** @type {import("@codemirror/state").StateEffectType<number>} */
const toggleBreakpoint = StateEffect.define();

class Figures extends GutterMarker {
  /**
   * @param {Uint32Array} figures
   * @param {Uint32Array} largest
   * @param {Draw} draw
   */
  constructor(figures, largest, draw) {
    super();
    this.figures = [...figures, ...largest];
    this.toDOM = () => (figures.length > 0 ? draw(figures, largest) : document.createElement("div"));
  }

  /** @param {Figures} other */
  eq(other) {
    return this.figures.join() === other.figures.join();
  }
}

/**
 * A gutter of figures by line, as wide as the largest of them needs. Until new ones come, each line's figures
 * follow it through edits.
 *
 * @param {string} className
 * @param {RowsEffect} setRows
 * @param {number} width How many numbers make a row, the line's own included.
 * @param {Draw} draw
 */
function figuresGutter(className, setRows, width, draw) {
  /**
   * @param {import("@codemirror/state").Text} doc
   * @param {Uint32Array} rows
   */
  function fresh(doc, rows) {
    const largest = new Uint32Array(rows.length > 0 ? width : 0);
    for (let at = 0; at < rows.length; at++) largest[at % width] = Math.max(largest[at % width], rows[at]);
    return { doc, rows, largest: largest.subarray(1), edits: ChangeSet.empty(doc.length).desc };
  }
  const field = StateField.define({
    create: ({ doc }) => fresh(doc, new Uint32Array()),
    update(old, { effects, changes, docChanged, state }) {
      const rows = effects.find((effect) => effect.is(setRows))?.value;
      if (rows) return fresh(state.doc, rows);
      return docChanged ? { ...old, edits: old.edits.composeDesc(changes) } : old;
    },
  });
  /** @param {{state: import("@codemirror/state").EditorState}} owner */
  const spacer = ({ state }) => new Figures(state.field(field).largest, state.field(field).largest, draw);
  const markers = gutter({
    class: className,
    initialSpacer: spacer,
    updateSpacer: (old, update) => (old.eq(spacer(update)) ? old : spacer(update)),
    lineMarkerChange: ({ state, startState }) => state.field(field) !== startState.field(field),
    lineMarker({ state }, line) {
      const { doc, rows, largest, edits } = state.field(field);
      const original = doc.lineAt(edits.invertedDesc.mapPos(line.from));
      if (state.doc.lineAt(edits.mapPos(original.from)).from !== line.from) return null;
      let [low, high] = [0, rows.length / width];
      while (low < high) {
        const middle = (low + high) >> 1;
        [low, high] = rows[middle * width] < original.number ? [middle + 1, high] : [low, middle];
      }
      return rows[low * width] === original.number
        ? new Figures(rows.subarray(low * width + 1, (low + 1) * width), largest, draw)
        : null;
    },
  });
  return [field, markers];
}

/** @param {Uint32Array} figures */
function drawCost([cycles, percent, isModelled]) {
  const cost = document.createElement("span");
  cost.textContent = isModelled ? `${percent || "<1"}%` : cycles.toLocaleString("en");
  cost.title = isModelled
    ? `This line takes ${cost.textContent} of the modelled time`
    : `This line takes ${cost.textContent} cycles, ${percent}% of the run`;
  cost.style.setProperty("--share", `${percent}%`);
  return cost;
}

/**
 * @param {import("./bundle-text.js").Engine[]} engines
 * @param {Uint32Array} figures Each engine's slots used, then each one's limit.
 * @param {Uint32Array} largest An engine that no line uses is left out.
 */
function drawSlots(engines, figures, largest) {
  const meter = document.createElement("span");
  const uses = engines.map((engine, index) => {
    const [used, limit] = [figures[index], figures[engines.length + index]];
    const bar = meter.appendChild(document.createElement("i"));
    bar.className = `engine-${index}`;
    bar.hidden = largest[index] === 0;
    bar.textContent = used ? `${used}` : "·";
    bar.classList.toggle("used", used > 0);
    bar.classList.toggle("full", used >= limit);
    return `${engine.name} ${used} of ${limit}`;
  });
  meter.title = `Slots in this line's fullest bundle: ${uses.join(", ")}`;
  return meter;
}

const breakpoint = new (class extends GutterMarker {
  elementClass = "breakpoint";
})();

const breakpoints = StateField.define({
  create: () => /** @type {RangeSet<GutterMarker>} */ (RangeSet.empty),
  update(old, { changes, effects, state }) {
    const moved = old.map(changes);
    const at = effects.find((effect) => effect.is(toggleBreakpoint))?.value;
    if (at === undefined) return moved;
    const without = moved.update({ filter: (from) => state.doc.lineAt(from).from !== at });
    return without.size < moved.size ? without : moved.update({ add: [breakpoint.range(at)] });
  },
  provide: (field) => lineNumberMarkers.from(field),
});

/** @param {import("@codemirror/state").EditorState} state */
export function breakpointLines(state) {
  const lines = [];
  for (const cursor = state.field(breakpoints).iter(); cursor.value; cursor.next())
    lines.push(state.doc.lineAt(cursor.from).number);
  return lines;
}

/**
 * @param {EditorView} view
 * @param {{from: number}} line
 */
function toggle(view, line) {
  view.dispatch({ effects: toggleBreakpoint.of(line.from) });
  return true;
}

/** @param {import("./bundle-text.js").Engine[]} engines The last is `debug`, which has no slots to show. */
export function gutters(engines) {
  const costed = engines.slice(0, -1);
  return [
    breakpoints,
    lineNumbers({ domEventHandlers: { mousedown: toggle } }),
    keymap.of([
      { key: "F9", run: (view) => toggle(view, view.state.doc.lineAt(view.state.selection.main.head)) },
    ]),
    figuresGutter("cost-gutter", setCosts, 4, drawCost),
    figuresGutter("slot-gutter", setSlotUse, 1 + 2 * costed.length, (figures, largest) =>
      drawSlots(costed, figures, largest),
    ),
  ];
}
