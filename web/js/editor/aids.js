// Completion, closing brackets and search. They load when an editor is first used, not with the page.

import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completeAnyWord,
} from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export { openSearchPanel } from "@codemirror/search";

export const aids = [
  closeBrackets(),
  autocompletion({ icons: false }),
  search({ top: true }),
  EditorState.languageData.of(() => [{ autocomplete: completeAnyWord }]),
  Prec.high(keymap.of(closeBracketsKeymap)),
  keymap.of(searchKeymap),
];
