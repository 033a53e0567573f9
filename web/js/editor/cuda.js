// Highlighting, indentation and comments for CUDA C++. Loaded only when such a file is first shown.

import { indentUnit, StreamLanguage } from "@codemirror/language";

/** @param {string} words */
const anyOf = (words) => new RegExp(`^(${words.trim().replace(/\s+/g, "|")})$`);

const KEYWORD = anyOf(`
  auto bool break case char class const const_cast constexpr continue default delete do double else enum extern
  float for goto if inline int long namespace new operator reinterpret_cast return short signed sizeof static
  static_assert static_cast struct switch template this typedef typename union unsigned using void volatile while
  dim3 half2? size_t uint u?int(8|16|32|64)_t (u?char|u?short|u?int|float|double)[1-4]`);
const BUILT_IN = anyOf("threadIdx blockIdx blockDim gridDim warpSize __\\w+ atomic[A-Z]\\w* cuda[A-Z]\\w*");
const CONSTANT = anyOf("true false nullptr NULL");

const language = StreamLanguage.define({
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    indentOnInput: /^\s*\}$/,
    // A block ends on a later line, where a brace that is typed would double one that was put in.
    closeBrackets: { brackets: ["(", "[", '"'] },
  },
  // Each open bracket keeps the indentation of its line, so that a file's own habits are followed.
  startState: () => ({ isInComment: false, open: /** @type {number[]} */ ([]), margin: 0 }),
  indent({ isInComment, open }, after, { unit }) {
    if (isInComment) return null;
    return open.length === 0 ? 0 : open[open.length - 1] + (/^[})\]]/.test(after) ? 0 : unit);
  },
  token(stream, state) {
    if (stream.sol()) state.margin = stream.indentation();
    if (state.isInComment || stream.match("/*")) {
      state.isInComment = !stream.match(/.*?\*\//);
      if (state.isInComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/\/\/.*/)) return "comment";
    if (stream.match(/#\s*\w+/)) return "keyword";
    if (stream.match(/"([^"\\]|\\.)*"?|'([^'\\]|\\.)*'?/)) return "string";
    if (stream.match(/\.?\d([eE][-+]|[\w.]|'\d)*/)) return "number";
    if (stream.match(/\w+/)) {
      const word = stream.current();
      if (KEYWORD.test(word)) return "keyword";
      if (CONSTANT.test(word)) return "number";
      return BUILT_IN.test(word) ? "labelName" : null;
    }
    const mark = stream.next() ?? "";
    // After a heading of several lines, the body is indented from the line on which that began.
    if ("{([".includes(mark)) state.open.push(state.margin);
    else if ("})]".includes(mark)) state.margin = state.open.pop() ?? 0;
    return null;
  },
});

export const support = [language, indentUnit.of("    ")];
