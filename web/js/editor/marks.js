// Whole lines that the profiler points at.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** @type {import("@codemirror/state").StateEffectType<{kind: string, lines: number[]}>} */
export const setMarks = StateEffect.define();

export const markedLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, state: { doc } }) {
    let updated = marks.map(changes);
    for (const { value } of effects.filter((effect) => effect.is(setMarks))) {
      /** @type {{kind: string, lines: number[]}} */
      const { kind, lines } = value;
      const mark = Decoration.line({ class: `line-${kind}`, kind });
      const add = [...new Set(lines)]
        .filter((line) => line >= 1 && line <= doc.lines)
        .map((line) => mark.range(doc.line(line).from));
      updated = updated.update({ filter: (_from, _to, old) => old.spec.kind !== kind, add, sort: true });
    }
    return updated;
  },
  provide: (field) => EditorView.decorations.from(field),
});
