//! A program once it is checked: functions of typed expressions, in which all of C++ has become loads,
//! stores, arithmetic and calls.

use std::rc::Rc;

use crate::{Binary, Builtin, Scalar, Site, Unary};

/// An index into [`Program::functions`].
pub type FunctionId = usize;
/// Names a [`Statement::Labelled`] within one function. The whole body is label 0.
pub type Label = u32;

/// A checked program.
#[derive(Default)]
pub struct Program {
    /// The names of the source files. The first stands for the runtime's header.
    pub files: Vec<String>,
    /// Every function that is used, with each instance of a template apart.
    pub functions: Vec<Function>,
    /// Every variable with a fixed address, and every string. [`Address::of_global`] gives that address.
    pub globals: Vec<Global>,
    /// The function that gives the globals their first values.
    pub initialiser: FunctionId,
    /// The function at which the program starts.
    pub entry: FunctionId,
}

/// A function, or one instance of a template.
#[derive(Default)]
pub struct Function {
    /// Its name, with a template's arguments.
    pub name: String,
    /// Where its name is written.
    pub site: Site,
    /// Its parameters, which arrive in its first slots. A struct comes by its address, and so does the room
    /// for a struct that is returned.
    pub parameters: Vec<Parameter>,
    /// Its variables and temporaries.
    pub slots: Vec<Slot>,
    /// The bytes that its slots take together.
    pub frame_size: u32,
    /// The slot that holds a returned number, and that number's type.
    pub result: Option<(u32, Scalar)>,
    /// Its statements. They are `None` until they have been read.
    pub body: Option<Vec<Statement>>,
    /// Whether it is `__global__`.
    pub is_kernel: bool,
    /// What `__launch_bounds__` says: the most threads in a block, and the fewest blocks on a multiprocessor.
    pub launch_bounds: Option<(u32, u32)>,
}

/// One parameter of a [`Function`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, which may be empty.
    pub name: String,
    /// The type in which it is passed.
    pub scalar: Scalar,
    /// Whether it is a pointer, as against a number of 64 bits.
    pub is_pointer: bool,
    /// The type of what it points to, if that is a number.
    pub pointee: Option<Scalar>,
    /// Whether it is a `__restrict__` pointer.
    pub is_restricted: bool,
    /// The size of the struct that it stands for, if that is passed by value.
    pub struct_size: Option<u32>,
}

/// The room for one variable or temporary of a function.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The variable's name. A temporary has none.
    pub name: Rc<str>,
    /// Where it is declared.
    pub site: Site,
    /// Where it lies in the function's frame.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
}

/// A variable with a fixed address.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name. A string has none.
    pub name: Rc<str>,
    /// Where it is declared.
    pub site: Site,
    /// The memory that it lies in.
    pub space: Space,
    /// Its size in bytes. It is 0 for dynamic shared memory, whose size the launch gives.
    pub size: u32,
    /// What its address must be a multiple of.
    pub alignment: u32,
    /// A string's bytes. Anything else starts as zeros.
    pub bytes: Vec<u8>,
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// The host's own, which a kernel cannot reach.
    Host,
    /// The GPU's global memory, which host code cannot reach.
    Device,
    /// Memory that both can reach, from `cudaMallocManaged` or `cudaMallocHost`.
    Managed,
    /// `__constant__` memory, which only the host can change.
    Constant,
    /// Strings and `const` variables, which both can read.
    Literal,
    /// A block's `__shared__` memory.
    Shared,
}

/// A pointer, taken apart. Each allocation has 4 GB of addresses with its start in the middle, so a pointer
/// that strays either way still tells which allocation it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The allocation's number. 0 is that of null pointers, and 1 is the host's stack.
    pub allocation: u32,
    /// The distance from its start, in bytes.
    pub offset: i32,
}

impl Address {
    /// The allocation that is the host's stack.
    pub const STACK: u32 = 1;
    /// The allocation of the first of [`Program::globals`]. The others follow.
    pub const FIRST_GLOBAL: u32 = 2;

    /// The pointer to the start of an allocation.
    #[inline]
    pub const fn start_of(allocation: u32) -> u64 {
        (allocation as u64) << 32 | 1 << 31
    }

    /// The pointer to one of [`Program::globals`].
    #[inline]
    pub fn of_global(index: usize) -> u64 {
        Self::start_of(Self::FIRST_GLOBAL + index as u32)
    }

    /// Takes a pointer apart.
    #[inline]
    pub fn of(pointer: u64) -> Self {
        Self { allocation: (pointer >> 32) as u32, offset: (pointer as u32 ^ 1 << 31) as i32 }
    }
}

/// One step of a function. `break`, `continue`, `return`, `switch` and `goto` all become [`Self::Leave`].
#[derive(Clone, Debug)]
pub enum Statement {
    /// Works out an expression for its effects.
    Evaluate(Expr),
    /// Runs the first list if the condition holds, and otherwise the second.
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// Statements that can be left early.
    Labelled(Label, Vec<Statement>),
    /// Goes on after the statements that have this label.
    Leave(Label, Site),
    /// A `for`, `while` or `do` loop.
    Loop(Box<Loop>),
}

/// A loop of any kind.
#[derive(Clone, Debug)]
pub struct Loop {
    /// It ends when this does not hold.
    pub condition: Expr,
    /// What each turn does.
    pub body: Vec<Statement>,
    /// What ends each turn, as `i++` does.
    pub step: Option<Expr>,
    /// Whether the condition is tested before the first turn, as it is in all but a `do` loop.
    pub tests_first: bool,
    /// The count of `#pragma unroll`. With no count it is `u32::MAX`.
    pub unroll: Option<u32>,
}

/// An expression, whose value is one number.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub node: Node,
    /// Where it is written.
    pub site: Site,
}

/// What an [`Expr`] does.
#[derive(Clone, Debug)]
pub enum Node {
    /// Gives these bits.
    Constant(u64),
    /// Gives the address of one of the function's slots.
    Slot(u32),
    /// Reads from an address.
    Load(Access, Box<Expr>),
    /// Writes the second's value to the first's address, and gives that value.
    Store(Access, Box<[Expr; 2]>),
    /// Gives a pointer plus an index of this type times this many bytes.
    Index(Scalar, i64, Box<[Expr; 2]>),
    /// An operation on one number of this type.
    Unary(Unary, Scalar, Box<Expr>),
    /// An operation on two numbers of this type.
    Binary(Binary, Scalar, Box<[Expr; 2]>),
    /// Converts from the first type to the second.
    Convert(Scalar, Scalar, Box<Expr>),
    /// `?:`, with values of this type. Only the one that is chosen is worked out.
    Choose(Scalar, Box<[Expr; 3]>),
    /// Works out each in turn, and gives the last.
    Sequence(Vec<Expr>),
    /// Calls a function.
    Call(FunctionId, Vec<Expr>),
    /// Calls one of the simulator's functions. Each argument comes with its type.
    Builtin(Builtin, Vec<(Scalar, Expr)>),
    /// Copies a struct or an array from the second address to the first.
    Copy(Rc<Layout>, Box<[Expr; 2]>),
    /// Fills a struct or an array with zeros.
    Zero(Rc<Layout>, Box<Expr>),
    /// Launches a kernel.
    Launch(Box<Launch>),
}

/// How memory is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The type of the number.
    pub scalar: Scalar,
    /// Whether the compiler must leave the access as it is written.
    pub is_volatile: bool,
}

/// Where the numbers of a struct or an array lie.
#[derive(Debug)]
pub struct Layout {
    /// Its size in bytes.
    pub size: u32,
    /// What its address must be a multiple of.
    pub alignment: u32,
    /// The offset and type of each number, in order. It is `None` if there are very many.
    pub numbers: Option<Vec<(u32, Scalar)>>,
}

/// A launch, as in `kernel<<<grid, block, bytes>>>(arguments)`.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The kernel.
    pub kernel: FunctionId,
    /// The address of the grid's `dim3`, that of the block's, and the bytes of dynamic shared memory.
    pub configuration: [Expr; 3],
    /// The kernel's arguments.
    pub arguments: Vec<Expr>,
}

impl Expr {
    /// Its bits, if it is a constant.
    #[inline]
    pub fn as_constant(&self) -> Option<u64> {
        if let Node::Constant(bits) = self.node { Some(bits) } else { None }
    }

    /// Whether `holds` is true of any of the expressions that it is made of directly.
    pub(crate) fn any_operand(&self, mut holds: impl FnMut(&Self) -> bool) -> bool {
        match &self.node {
            Node::Constant(_) | Node::Slot(_) => false,
            Node::Load(_, only) | Node::Unary(.., only) | Node::Convert(.., only) | Node::Zero(_, only) => {
                holds(only)
            }
            Node::Store(_, pair) | Node::Index(.., pair) | Node::Binary(.., pair) | Node::Copy(_, pair) => {
                pair.iter().any(holds)
            }
            Node::Choose(_, operands) => operands.iter().any(holds),
            Node::Sequence(operands) | Node::Call(_, operands) => operands.iter().any(holds),
            Node::Builtin(_, arguments) => arguments.iter().any(|(_, argument)| holds(argument)),
            Node::Launch(launch) => launch.configuration.iter().chain(&launch.arguments).any(holds),
        }
    }

    /// Whether it changes nothing, and reads only memory whose address `may_read` allows.
    pub fn is_pure(&self, may_read: fn(&Self) -> bool) -> bool {
        let are_pure = |operands: &[Self]| operands.iter().all(|operand| operand.is_pure(may_read));
        match &self.node {
            Node::Constant(_) | Node::Slot(_) | Node::Builtin(Builtin::Coordinate(_), _) => true,
            Node::Load(access, address) => {
                !access.is_volatile && may_read(address) && address.is_pure(may_read)
            }
            Node::Unary(.., operand) | Node::Convert(.., operand) => operand.is_pure(may_read),
            Node::Index(.., operands) | Node::Binary(.., operands) => are_pure(&**operands),
            Node::Choose(_, operands) => are_pure(&**operands),
            Node::Store(..) | Node::Sequence(_) | Node::Call(..) | Node::Builtin(..) => false,
            Node::Copy(..) | Node::Zero(..) | Node::Launch(_) => false,
        }
    }
}
