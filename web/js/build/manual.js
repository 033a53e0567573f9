// Renders the pages of the manual that `web/help/manual.txt` lists, so that the Reference page cannot differ from it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Marked } from "marked";

const pages = readFileSync("web/help/manual.txt", "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(" ")[0]);

/** @param {import("marked").Token} token */
function linkToRoute(token) {
  if (token.type !== "link" || !token.href.endsWith(".md")) return;
  const page = token.href.slice(0, -".md".length);
  if (!pages.includes(page)) throw new Error(`the Reference page cannot link to ${token.href}`);
  token.href = `#/reference/${page}`;
}

/** @param {string} heading */
const sectionId = (heading) => heading.toLowerCase().match(/\w+/g)?.join("-") ?? "";

/** @type {import("marked").RendererObject} */
const renderer = {
  heading({ depth, text, tokens }) {
    return `<h${depth} id="section-${sectionId(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
  },
};

/** Code, which the search shows as it is, or a link or emphasis, of which it shows only the words. */
const MARKUP = /(`[^`]*`)|\[([^\]]*)\]\(\S*?\)|\*+([^*]+)\*+/g;

/**
 * The passages of a page for the search, a line each: where it is, its heading, and its text, between tabs.
 *
 * @param {string} page
 * @param {import("marked").Token[]} tokens
 */
function passages(page, tokens) {
  let [title, place] = ["", ""];
  return tokens.flatMap((token) => {
    if (token.type === "heading") {
      title ||= token.text;
      place = `${page}/${sectionId(token.text)}\t${token.depth > 1 ? `${title} › ` : ""}${token.text}`;
    }
    /** @type {{text: string}[][]} */
    const parts =
      token.type === "table"
        ? token.rows
        : token.type === "list"
          ? token.items.map((/** @type {{text: string}} */ item) => [item])
          : [];
    if (token.type === "paragraph") parts.push([{ text: token.text }]);
    const texts = parts.map((cells) =>
      cells
        .map((cell) => cell.text)
        .filter(Boolean)
        .join(": "),
    );
    return texts.map((text) => `${place}\t${text.replace(MARKUP, "$1$2$3").replace(/\s+/g, " ")}\n`);
  });
}

/** @param {string} folder */
export function renderManual(folder) {
  mkdirSync(folder, { recursive: true });
  const marked = new Marked({ renderer, walkTokens: linkToRoute });
  const index = pages.flatMap((page) => {
    const markdown = readFileSync(`docs/${page}.md`, "utf8");
    writeFileSync(`${folder}/${page}.html`, marked.parse(markdown, { async: false }));
    return passages(page, marked.lexer(markdown));
  });
  writeFileSync(`${folder}/index.txt`, index.join(""));
}
