//! From text to a syntax tree. After an error it picks up again at the next line.

mod expression;
mod statement;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::excerpt;
use logos::{Lexer, Logos};

use crate::DEEPEST_NESTING;
use crate::ast::{Name, Tree};
use crate::memory::Memory;
use crate::report::Reported;
use crate::span::Span;
use crate::token::Token;

type Result<T> = std::result::Result<T, Reported>;

/// Parses a text, and passes over any lines that `memory` has.
pub(crate) fn parse<'a>(text: &'a str, memory: Option<&Memory>) -> Tree<'a> {
    let mut parser = Parser {
        tree: Tree { text, ..Tree::default() },
        lexer: Token::lexer(text),
        token: Token::End,
        span: Span::default(),
        previous_end: 0,
        block_depth: 0,
        expression_depth: 0,
        statements: 0,
    };
    parser.advance();
    parser.tree.body = parser.lines(memory);
    parser.tree
}

struct Parser<'a> {
    tree: Tree<'a>,
    lexer: Lexer<'a, Token>,
    token: Token,
    span: Span,
    previous_end: u32,
    block_depth: u32,
    expression_depth: u32,
    statements: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) {
        self.previous_end = self.span.end;
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Unknown));
        let range = self.lexer.span();
        self.span = Span { start: range.start as u32, end: range.end as u32 };
    }

    /// Carries on from byte `offset`, as if a token had ended there.
    fn seek(&mut self, offset: usize) {
        self.lexer = Token::lexer(self.tree.text);
        self.lexer.bump(offset);
        self.span.end = offset as u32;
        self.advance();
    }

    fn text(&self) -> &'a str {
        &self.tree.text[self.span.range()]
    }

    /// Whether the token is this mark, or this word in any letter case.
    #[inline]
    fn is(&self, word: &str) -> bool {
        self.span.range().len() == word.len()
            && self.tree.text.as_bytes()[self.span.range()].eq_ignore_ascii_case(word.as_bytes())
    }

    fn is_followed_by(&self, mark: char) -> bool {
        self.lexer.remainder().trim_start_matches([' ', '\t']).starts_with(mark)
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.is(word);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"), None)) }
    }

    fn skip_newlines(&mut self) {
        while self.token == Token::Newline {
            self.advance();
        }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.token, Token::Newline | Token::End) || self.is(";") || self.is("}")
    }

    fn name(&mut self) -> Result<Name> {
        if self.token != Token::Name {
            return Err(self.expected("a name", None));
        }
        let name = Name { symbol: self.tree.symbols.intern(self.text()), span: self.span };
        self.advance();
        Ok(name)
    }

    /// The span from `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end }
    }

    fn error(&mut self, span: Span, diagnostic: Diagnostic) -> Reported {
        self.tree.report.add(span, &[], || diagnostic)
    }

    fn syntax_error(&mut self, span: Span, message: &str, hint: &str) -> Reported {
        self.error(span, Diagnostic::error("syntax", message).hint(hint))
    }

    fn expected(&mut self, what: &str, hint: Option<&str>) -> Reported {
        let (found, span) = match self.token {
            // An underline at the end of a line would be invisible, so it goes on the last character.
            Token::Newline | Token::End => {
                let start = self.tree.text.floor_char_boundary(self.previous_end.saturating_sub(1) as usize);
                ("the end of the line".to_owned(), Span { start: start as u32, end: self.previous_end })
            }
            Token::Unknown if self.text().starts_with(['"', '\'']) => {
                ("a string with no end".to_owned(), self.span)
            }
            _ => (format!("`{}`", excerpt(self.text())), self.span),
        };
        let error = Diagnostic::error("syntax", format!("expected {what}, found {found}"));
        self.error(span, Diagnostic { hint: hint.map(str::to_owned), ..error })
    }

    fn check_depth(&mut self, depth: u32) -> Result<()> {
        if depth <= DEEPEST_NESTING {
            return Ok(());
        }
        let message = format!("this nests more than {DEEPEST_NESTING} deep, which is the limit");
        Err(self.error(self.span, Diagnostic::error("limit", message)))
    }

    /// Skips the line that began at `start`, with any blocks that it opens.
    fn recover(&mut self, start: Span) {
        self.seek(start.start as usize);
        let mut open_blocks = 0u32;
        loop {
            match self.token {
                Token::End => return,
                Token::Newline if open_blocks == 0 => return,
                Token::Name => _ = self.tree.doubtful.insert(self.tree.symbols.intern(self.text())),
                _ if self.is("{") => open_blocks += 1,
                _ if self.is("}") && open_blocks == 0 && self.block_depth > 0 => return,
                _ if self.is("}") => open_blocks = open_blocks.saturating_sub(1),
                _ => {}
            }
            self.advance();
        }
    }
}
