//! Finds the functions, loops and regions of a file from its text, so that a profile can be grouped by them.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::words::excerpt;
use crate::{File, Language, SharedSort};

/// A larger file was written by a program, and is not worth outlining.
const MAX_BYTES: usize = 4 << 20;

/// A function, a macro, a loop or a labelled region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeBlock {
    /// The block's header, such as `for i in 0..4` or `def load`.
    pub title: String,
    /// Whether the block is a loop.
    pub is_loop: bool,
    /// The line of its header, counted from 1.
    pub first_line: u32,
    /// The last line of its body.
    pub last_line: u32,
}

impl CodeBlock {
    /// The block that a header opens on `line`, if it is of a kind that is outlined.
    fn opened_by(header: &str, line: u32) -> Option<Self> {
        let header = header.trim();
        let (title, is_loop) = match header.split_whitespace().next()?.to_ascii_lowercase().as_str() {
            "for" | "each" | "while" => (header.trim_end_matches(':'), true),
            "def" | "macro" => (header.split('(').next()?, false),
            "region" => (header, false),
            _ => return None,
        };
        Some(Self { title: excerpt(title), is_loop, first_line: line, last_line: line })
    }
}

/// The blocks of a file in order of their first lines, each before those that it holds.
pub fn outline(file: &File) -> Vec<CodeBlock> {
    let text = file.text().filter(|text| text.len() <= MAX_BYTES).map_or("", |text| text);
    let mut blocks = match file.language() {
        Language::Python => indented_blocks(text),
        Language::BundleText | Language::Cuda => braced_blocks(text),
        Language::Literal => Vec::new(),
    };
    blocks.shared_sort_by_key(|block| (block.first_line, Reverse(block.last_line)));
    blocks
}

/// A line of source.
struct Line<'a> {
    number: u32,
    /// The line without its comment.
    text: &'a str,
    /// The same bytes, with those inside strings replaced by underscores.
    code: Vec<u8>,
    starts_in_string: bool,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    const QUOTES: [&[u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];
    let mut open_quote = None::<&[u8]>;
    (1..).zip(text.lines()).map(move |(number, text)| {
        open_quote.take_if(|quote| quote.len() == 1);
        let starts_in_string = open_quote.is_some();
        let mut code = Vec::new();
        while let rest @ [byte, ..] = &text.as_bytes()[code.len()..] {
            match open_quote {
                Some(quote) if rest.starts_with(quote) => code.extend(open_quote.take().unwrap_or(quote)),
                Some(_) if *byte == b'\\' && rest.len() > 1 => code.extend(b"__"),
                Some(_) => code.push(b'_'),
                None if *byte == b'#' => break,
                None => {
                    open_quote = QUOTES.into_iter().find(|quote| rest.starts_with(quote));
                    code.extend(open_quote.unwrap_or(&rest[..1]));
                }
            }
        }
        Line { number, text: &text[..code.len()], code, starts_in_string }
    })
}

fn indented_blocks(text: &str) -> Vec<CodeBlock> {
    let mut blocks = Vec::<CodeBlock>::new();
    // The indentation and the index of each block that is still open.
    let mut open = Vec::<(usize, usize)>::new();
    let mut open_brackets = 0usize;
    for line in lines(text).filter(|line| !line.text.trim().is_empty()) {
        if open_brackets == 0 && !line.starts_in_string {
            let indentation = line.text.len() - line.text.trim_start().len();
            open.retain(|&(own, _)| own < indentation);
            if let Some(block) = CodeBlock::opened_by(line.text, line.number) {
                open.push((indentation, blocks.len()));
                blocks.push(block);
            }
        }
        open.iter().for_each(|&(_, index)| blocks[index].last_line = line.number);
        for byte in line.code {
            let change = isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte));
            open_brackets = open_brackets.saturating_add_signed(change);
        }
    }
    blocks
}

/// Besides the blocks in braces, a jump back to a label makes a loop of the lines between them.
fn braced_blocks(text: &str) -> Vec<CodeBlock> {
    let mut blocks = Vec::<CodeBlock>::new();
    // For each open brace, the index of its block, if it has one.
    let mut open = Vec::<Option<usize>>::new();
    let mut labels = HashMap::new();
    for Line { number, text, code, .. } in lines(text) {
        let mut statement_start = 0;
        for (at, byte) in
            code.into_iter().chain([b';']).enumerate().filter(|(_, byte)| b"{};:".contains(byte))
        {
            let statement = text[statement_start..at].trim();
            statement_start = at + 1;
            if let Some((title, &first_line)) =
                jump_target(statement).and_then(|label| labels.get_key_value(label))
            {
                blocks.push(CodeBlock {
                    title: format!("loop {title}"),
                    is_loop: true,
                    first_line,
                    last_line: number,
                });
            }
            match byte {
                b':' => _ = labels.insert(statement, number),
                b'{' => {
                    let block = CodeBlock::opened_by(statement, number);
                    open.push(block.as_ref().map(|_| blocks.len()));
                    blocks.extend(block);
                }
                b'}' => open.pop().flatten().into_iter().for_each(|index| blocks[index].last_line = number),
                _ => {}
            }
        }
    }
    blocks
}

fn jump_target(statement: &str) -> Option<&str> {
    let operation = statement.split_whitespace().nth(1)?;
    statement.rsplit([' ', '\t', ',']).next().filter(|_| operation.to_ascii_lowercase().contains("jump"))
}

#[test]
fn blocks_are_found_by_indentation_by_braces_and_by_jumps() {
    let python = "def f(a,\n  b):\n  \"\"\"One\nfor é #\"\"\"\n  for i in g(\n'(' ):\n\n# no\n    x\n  y\nz";
    let bundles = "MACRO m(a) { x }\r\nregion \"{é\" { # }\n each i in v { if i {\n}}\n}\nagain: a\nb ; flow cond_jump x, again";
    let cases = [
        ("k.py", python, vec![("def f", 1, 10), ("for i in g(", 5, 9)]),
        (
            "k.vliw",
            bundles,
            vec![("MACRO m", 1, 1), ("region \"{é\"", 2, 5), ("each i in v", 3, 4), ("loop again", 6, 7)],
        ),
    ];
    for (name, text, expected) in cases {
        let blocks = outline(&File::from_text(name, text));
        assert_eq!(
            Vec::from_iter(blocks.iter().map(|it| (&*it.title, it.first_line, it.last_line))),
            expected
        );
    }
}
