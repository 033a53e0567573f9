// When completion may offer something. Every source of suggestions goes through `whereHelpful`.

import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";

/** @typedef {import("@codemirror/autocomplete").CompletionContext} Context */
/** @typedef {import("@codemirror/autocomplete").CompletionResult} Result */

/**
 * Whether the cursor is in a number, a comment or a docstring.
 *
 * @param {Context} context
 */
function isInNumberOrProse(context) {
  const { state, pos } = context;
  // In a long file the tree leaves out what is far above the view. Filling that in would hold up every keystroke.
  const known = syntaxTree(state);
  const tree = known.length >= pos ? known : (ensureSyntaxTree(state, pos) ?? known);
  const node = tree.resolveInner(pos, -1);
  const isDocstring =
    node.name === "String" && /^\w?("""|''')/.test(state.sliceDoc(node.from, node.from + 4));
  return isDocstring || /comment/i.test(node.name) || context.matchBefore(/\b\d\w*\.?\w*/) !== null;
}

/**
 * Keeps a source quiet in numbers and comments, and once all that it could offer has been typed.
 *
 * @param {import("@codemirror/autocomplete").CompletionSource} source
 * @returns {(context: Context) => Promise<Result | null>}
 */
export const whereHelpful = (source) => async (context) => {
  const result = isInNumberOrProse(context) ? null : await source(context);
  if (!result) return null;
  /** @param {string} typed */
  const isFinished = (typed) => {
    const starting = result.options.filter(({ label }) => label.startsWith(typed));
    return !context.explicit && starting.length > 0 && starting.every(({ label }) => label === typed);
  };
  if (isFinished(context.state.sliceDoc(result.from, context.pos))) return null;
  return { ...result, validFor: (typed) => /^[a-z_]\w*$/i.test(typed) && !isFinished(typed) };
};
