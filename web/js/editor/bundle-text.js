// Highlighting, completion and hover help for bundle text. The words come from the instruction set.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { hoverTooltip } from "@codemirror/view";
import { Tag } from "@lezer/highlight";
import { helpBox } from "./help-box.js";
import { whereHelpful } from "./suggestions.js";

/** @typedef {{name: string, signature: string, effect: string, help: string}} Operation */
/** @typedef {{name: string, operations: Operation[]}} Engine */
/** @typedef {{engines: Engine[], keywords: [word: string, help: string][]}} Vocabulary */

const OPERATION = /[a-z_]+|[-+*/%^&|<>=]+/i;
// Each token is an element, and the browser's work on a keystroke grows with their number. So an engine and its
// operation are one token, and so is a list of numbers.
const SPACE_AND_OPERATION = new RegExp(`^\\s*(${OPERATION.source})`, "i");
const NUMBERS = /^\d\w*(, \d\w*)*/;
const STATEMENT_START = /(^|[;{:])\s*\w*$/;

/** @param {Operation} operation */
const operationHelp = ({ signature, effect, help }) => helpBox(signature, effect, help);

/** @param {Vocabulary} vocabulary */
export function bundleText({ engines, keywords }) {
  /** @param {string} word */
  const engineIndex = (word) => engines.findIndex(({ name }) => name === word.toLowerCase());
  const keywordHelp = new Map(keywords);
  const engineTags = engines.map(() => Tag.define());

  const language = StreamLanguage.define({
    tokenTable: Object.fromEntries(engineTags.map((tag, index) => [`engine${index}`, tag])),
    languageData: {
      commentTokens: { line: "#" },
      indentOnInput: /^\s*[}\]]$/,
      // A block ends on a later line, where a bracket that is typed would double one that was put in.
      closeBrackets: { brackets: ["(", '"'] },
    },
    startState: () => ({ depth: 0 }),
    indent: ({ depth }, after, { unit }) => unit * (depth - Number(/^[}\]]/.test(after))),
    token(stream, state) {
      if (stream.eatSpace()) return null;
      if (stream.match(/^#.*/)) return "comment";
      if (stream.match(/^("([^"\\]|\\.)*"?|'([^'\\]|\\.)*'?)/)) return "string";
      if (stream.match(NUMBERS)) return "number";
      if (!stream.match(/^\w+/)) {
        const mark = stream.next() ?? "";
        state.depth = Math.max(0, state.depth + Number("{[".includes(mark)) - Number("}]".includes(mark)));
        return null;
      }
      const word = stream.current().toLowerCase();
      const startsStatement = STATEMENT_START.test(
        stream.string.slice(Math.max(0, stream.start - 80), stream.pos),
      );
      if (startsStatement && stream.peek() === ":") return "labelName";
      const engine = startsStatement ? engineIndex(word) : -1;
      if (engine >= 0) {
        stream.match(SPACE_AND_OPERATION);
        return `engine${engine}`;
      }
      if (
        (startsStatement && keywordHelp.has(word)) ||
        ["in", "by", "else", "for", "if", "here"].includes(word)
      )
        return "keyword";
      return stream.peek() === "(" ? "labelName" : null;
    },
  });

  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const complete = (context) => {
    const [, word, typed] =
      context.matchBefore(/(?:^|[;{:])\s*\w+ +[^\s,]*/)?.text.match(/(\w+) +(.*)/) ?? [];
    const engine = engines[engineIndex(word ?? "")];
    if (engine) {
      const options = engine.operations.map((operation) => ({
        label: operation.name,
        detail: operation.signature.split(" ").slice(2).join(" "),
        info: () => operationHelp(operation),
        boost: 2,
      }));
      return { from: context.pos - typed.length, options };
    }
    const start = context.matchBefore(STATEMENT_START) && context.matchBefore(/\w*/);
    if (!start || (start.from === start.to && !context.explicit)) return null;
    const starters = [
      ...engines.map(({ name }) => ({ label: name, detail: "engine", boost: 2 })),
      ...keywords.map(([label, info]) => ({ label, info, boost: 1 })),
    ];
    return { from: start.from, options: starters };
  };

  const hover = hoverTooltip(({ state }, position) => {
    const line = state.doc.lineAt(position);
    for (const match of line.text
      .split("#")[0]
      .matchAll(new RegExp(`(?<=^|[;{:])(\\s*)(\\w+) *(${OPERATION.source})?`, "gi"))) {
      const [whole, space, word, name] = match;
      const operation = engines[engineIndex(word)]?.operations.find(
        (known) => known.name === name?.toLowerCase(),
      );
      const keyword = keywordHelp.get(word.toLowerCase());
      const pos = line.from + match.index + space.length;
      const end = operation ? line.from + match.index + whole.length : pos + word.length;
      const dom = operation ? operationHelp(operation) : keyword && helpBox(word, keyword);
      if (dom && pos <= position && position <= end)
        return { pos, end, above: true, create: () => ({ dom }) };
    }
    return null;
  });

  const colours = HighlightStyle.define(
    engineTags.map((tag, index) => ({ tag, class: `tok-engine engine-${index}` })),
  );
  return [
    language,
    language.data.of({ autocomplete: whereHelpful(complete) }),
    syntaxHighlighting(colours),
    hover,
  ];
}
