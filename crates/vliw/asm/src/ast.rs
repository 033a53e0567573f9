//! The syntax tree.

use std::rc::Rc;

use cyclelab_vliw::{Engine, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::Line;
use crate::report::Report;
use crate::span::Span;

/// An interned name: an index into [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub u32);

#[derive(Default)]
pub(crate) struct Symbols<'a> {
    pub names: Vec<&'a str>,
    ids: FxHashMap<&'a str, Symbol>,
    /// How many times each name has been met so far.
    mentions: Vec<u32>,
}

impl<'a> Symbols<'a> {
    pub fn intern(&mut self, name: &'a str) -> Symbol {
        let symbol = *self.ids.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.mentions.push(0);
            Symbol(self.names.len() as u32 - 1)
        });
        self.mentions[symbol.0 as usize] += 1;
        symbol
    }

    pub fn mentions(&self, symbol: Symbol) -> u32 {
        self.mentions[symbol.0 as usize]
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.names[symbol.0 as usize]
    }
}

/// A parsed file, with the problems that parsing found.
#[derive(Default)]
pub(crate) struct Tree<'a> {
    pub text: &'a str,
    pub body: Block,
    pub macros: FxHashMap<Symbol, Macro>,
    pub symbols: Symbols<'a>,
    /// Names on lines that did not parse. Those lines may have defined them.
    pub doubtful: FxHashSet<Symbol>,
    pub report: Report,
}

#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

pub(crate) struct Macro {
    pub parameters: Vec<Name>,
    pub body: Block,
}

#[derive(Default)]
pub(crate) struct Block {
    /// The block's lines. They run one after another; the statements of one line run side by side.
    pub lines: Vec<Box<[Statement]>>,
    /// The labels of these lines, which can be used before they are reached.
    pub labels: Vec<Name>,
}

pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub(crate) enum StatementKind {
    Slot(Operation, Box<[Expr]>),
    Call(Name, Box<[Expr]>),
    Label(Name),
    Const(Vec<(Name, Expr)>),
    Scratch {
        declarations: Vec<Declaration>,
        is_temporary: bool,
    },
    /// A word or an array, the least value that it may have, and one more than the greatest.
    Assume(Box<[Expr; 3]>),
    Loop {
        each: Box<Iteration>,
        body: Box<Block>,
        is_side_by_side: bool,
        /// Whether the loop's variable is named anywhere in its body.
        uses_variable: bool,
    },
    /// An `if` with its `else` branches, of which the first whose condition holds is run. A final `else` has
    /// no condition.
    If(Vec<(Option<Expr>, Block)>),
    Together(Box<Block>),
    /// A `pack` statement. With no block, it covers the rest of the program.
    Pack {
        body: Option<Box<Block>>,
        chooses_engines: bool,
    },
    Region(Box<Expr>, Box<Block>),
    Assert(Box<[Expr]>),
    Empty {
        is_costed: bool,
        count: Option<Box<Expr>>,
    },
    Raw(Span),
    /// A whole line that was in the last text too, and so has not been parsed.
    Remembered(Rc<Line>),
}

impl StatementKind {
    /// Whether the statement itself adds to the program, and not only through the statements inside it.
    pub fn adds_to_program(&self) -> bool {
        match self {
            Self::Slot(..)
            | Self::Label(_)
            | Self::Scratch { .. }
            | Self::Assume(_)
            | Self::Pack { .. }
            | Self::Empty { .. }
            | Self::Raw(_)
            | Self::Remembered(_) => true,
            Self::Call(..)
            | Self::Const(_)
            | Self::Loop { .. }
            | Self::If(_)
            | Self::Together(_)
            | Self::Region(..)
            | Self::Assert(_) => false,
        }
    }
}

pub(crate) enum Operation {
    Known(Op),
    /// A name that should hold the operation's name as a string.
    Named(Engine, Name),
}

pub(crate) struct Declaration {
    pub name: Name,
    pub dimensions: Vec<Expr>,
    pub address: Option<Expr>,
}

/// The head of a loop or a comprehension: `name in values`, or `name in values..end by stride`.
pub(crate) struct Iteration {
    pub name: Name,
    pub values: Expr,
    pub end: Option<Expr>,
    pub stride: Option<Expr>,
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub(crate) enum ExprKind {
    Number(i64),
    Text(Rc<str>),
    Name(Symbol),
    Unary(Unary, Box<Expr>),
    /// A first operand, then binary operators with their right operands, applied from left to right. It is
    /// flat so that a long sum is not a deep tree.
    Chain(Box<(Expr, Vec<(Binary, Expr)>)>),
    Conditional(Box<[Expr; 3]>),
    List(Box<[Expr]>),
    Comprehension(Box<(Expr, Iteration)>),
    Call(Symbol, Box<[Expr]>),
}

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    Negate,
    Invert,
    Not,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binary {
    Either,
    Both,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Or,
    Xor,
    And,
    Shl,
    Shr,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Index,
}
