//! The instruction set, as one table. The parsers, the checks, the editor's help and the reference
//! page all derive from it.

use std::fmt;

use cyclelab_source::words::closest;

/// Lanes in a vector.
pub const VLEN: usize = 8;

/// A functional unit of a core. Each runs its own operations, in its own slots of a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Engine {
    /// Scalar arithmetic, on one word.
    Alu,
    /// Vector arithmetic, on [`VLEN`] consecutive words.
    Valu,
    /// Loads from memory into scratch, and constants.
    Load,
    /// Stores from scratch to memory.
    Store,
    /// Branches, selects, `add_imm` and the other control operations.
    Flow,
    /// Comments and checks against the reference. They cost no cycle and have no slot limit.
    Debug,
}

impl Engine {
    /// Every engine, in the order of the variants.
    pub const ALL: [Self; 6] = [Self::Alu, Self::Valu, Self::Load, Self::Store, Self::Flow, Self::Debug];
    /// The engines whose slots cost a cycle.
    pub const COSTED: [Self; 5] = [Self::Alu, Self::Valu, Self::Load, Self::Store, Self::Flow];

    /// The engine's name as programs spell it, in lower case.
    pub fn name(self) -> &'static str {
        ["alu", "valu", "load", "store", "flow", "debug"][self as usize]
    }

    /// The engine with exactly this lower-case name, if there is one.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|engine| engine.name() == name)
    }

    /// The operations that this engine runs, in the order of [`Op::ALL`].
    pub fn ops(self) -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(move |op| op.engine() == self)
    }

    /// A hint for someone who wrote the unknown operation `name` for this engine: what they probably meant,
    /// or else what the engine has.
    pub fn suggestion(self, name: &str) -> String {
        if let Some(op) = Op::ALL.iter().find(|op| op.name() == name) {
            return format!("`{name}` runs on the {} engine.", op.engine());
        }
        if matches!(name, ">" | "<=" | ">=" | "!=") {
            return "The only comparisons are `<` and `==`: swap the operands or the outcomes.".to_owned();
        }
        match closest(name, self.ops().map(Op::name)) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None => format!("It has: {}", self.ops().map(Op::name).collect::<Vec<_>>().join(" ")),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What an operation does with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads this many scratch words.
    Read(u8),
    /// Writes this many scratch words.
    Write(u8),
    /// A number that wraps to 32 bits.
    Word,
    /// A number added to the slot's scratch addresses.
    Offset,
    /// The index of a bundle.
    Target,
    /// A distance in bundles, from the next one.
    Distance,
    /// Text or a debug key, kept in the program's notes.
    Note,
}

/// One operand of an operation, as the instruction set defines it.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Its name in the operation's signature and effect, such as `dest`.
    pub name: &'static str,
    /// What the operation does with it.
    pub role: Role,
}

/// The definition of one operation: a row of the instruction set's table.
#[derive(Debug)]
pub struct Spec {
    /// The engine that runs it.
    pub engine: Engine,
    /// Its name in a program, such as `+` or `vload`. It is unique only within its engine.
    pub name: &'static str,
    /// Its operands in written order. One that is written to comes first.
    pub operands: &'static [Operand],
    /// The effect as a formula, where `s` is scratch and `m` is memory.
    pub effect: &'static str,
    /// What it does in a sentence or two, for the editor's help and the manual.
    pub help: &'static str,
}

const WRITE: Role = Role::Write(1);
const READ: Role = Role::Read(1);
const VWRITE: Role = Role::Write(VLEN as u8);
const VREAD: Role = Role::Read(VLEN as u8);

/// Defines [`Op`] and its table of [`Spec`]s. Each `arithmetic` row gives an `alu` operation and its `valu`
/// twin.
macro_rules! instruction_set {
    (
        arithmetic { $($scalar:ident $vector:ident $symbol:literal $about:literal;)* }
        others { $($op:ident $engine:ident $name:literal ($($operand:ident: $role:expr),*) $effect:literal $help:literal;)* }
    ) => {
        /// An operation of the instruction set. [`Op::spec`] gives its engine, operands and effect.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $(#[doc = concat!("`alu ", $symbol, "`: ", $about)] $scalar,)*
            $(#[doc = concat!("`valu ", $symbol, "`, on each lane: ", $about)] $vector,)*
            $(#[doc = concat!("`", $name, "`: ", $help)] $op,)*
        }

        static SPECS: &[Spec] = &[
            $(spec!(Alu $symbol (dest: WRITE, a: READ, b: READ) concat!("s[dest] = s[a] ", $symbol, " s[b]"), $about),)*
            $(spec!(Valu $symbol (dest: VWRITE, a: VREAD, b: VREAD) concat!("s[dest+i] = s[a+i] ", $symbol, " s[b+i]"), $about),)*
            $(spec!($engine $name ($($operand: $role),*) $effect, $help),)*
        ];

        impl Op {
            /// Every operation, in the order of the variants. The debug operations come last.
            pub const ALL: &[Self] = &[$(Self::$scalar,)* $(Self::$vector,)* $(Self::$op,)*];

            /// The operation of `engine` with exactly this name, if there is one.
            pub fn find(engine: Engine, name: &str) -> Option<Self> {
                match (engine, name) {
                    $((Engine::Alu, $symbol) => Some(Self::$scalar),)*
                    $((Engine::Valu, $symbol) => Some(Self::$vector),)*
                    $((Engine::$engine, $name) => Some(Self::$op),)*
                    _ => None,
                }
            }
        }
    };
}

macro_rules! spec {
    ($engine:ident $name:literal ($($operand:ident: $role:expr),*) $effect:expr, $help:literal) => {
        Spec {
            engine: Engine::$engine,
            name: $name,
            operands: &[$(Operand { name: stringify!($operand), role: $role }),*],
            effect: $effect,
            help: $help,
        }
    };
}

// `sim::execute` tells the common operations apart by the order of these rows. A new one goes after `CoreId`.
instruction_set! {
    arithmetic {
        Add VAdd "+" "Adds, wrapping at 32 bits.";
        Sub VSub "-" "Subtracts, wrapping at 32 bits.";
        Mul VMul "*" "Multiplies, keeping the low 32 bits.";
        Xor VXor "^" "Bitwise exclusive or.";
        And VAnd "&" "Bitwise and.";
        Or VOr "|" "Bitwise or. With `a` and `b` the same, it copies.";
        Less VLess "<" "1 if `a` is below `b`, else 0. Unsigned.";
        Equal VEqual "==" "1 if they are equal, else 0.";
        Shl VShl "<<" "Shifts left. A shift by 32 or more gives 0.";
        Shr VShr ">>" "Shifts right, filling with zeros. A shift by 32 or more gives 0.";
        Div VDiv "//" "Divides, rounding down. A zero divisor is a fault.";
        CeilDiv VCeilDiv "cdiv" "Divides, rounding up. A zero divisor is a fault.";
        Rem VRem "%" "The remainder. A zero divisor is a fault.";
    }
    others {
        Broadcast Valu "vbroadcast" (dest: VWRITE, a: READ)
            "s[dest+i] = s[a]" "Copies one word to all 8 lanes.";
        MultiplyAdd Valu "multiply_add" (dest: VWRITE, a: VREAD, b: VREAD, c: VREAD)
            "s[dest+i] = s[a+i] * s[b+i] + s[c+i]" "A multiply and an add in one slot.";
        Const Load "const" (dest: WRITE, number: Role::Word)
            "s[dest] = number" "Puts a number in scratch. It may have any size or sign, and wraps.";
        Load Load "load" (dest: WRITE, addr: READ)
            "s[dest] = m[s[addr]]" "Reads one word of memory.";
        LoadOffset Load "load_offset" (dest: WRITE, addr: READ, offset: Role::Offset)
            "s[dest+offset] = m[s[addr+offset]]" "One lane of a gather: the offset moves both scratch operands.";
        VLoad Load "vload" (dest: VWRITE, addr: READ)
            "s[dest+i] = m[s[addr]+i]" "Reads 8 consecutive words of memory.";
        Store Store "store" (addr: READ, value: READ)
            "m[s[addr]] = s[value]" "Writes one word of memory.";
        VStore Store "vstore" (addr: READ, value: VREAD)
            "m[s[addr]+i] = s[value+i]" "Writes 8 consecutive words of memory.";
        Select Flow "select" (dest: WRITE, cond: READ, a: READ, b: READ)
            "s[dest] = s[cond] ? s[a] : s[b]" "Picks `a` if `cond` is not zero, else `b`. Only the chosen one is read.";
        VSelect Flow "vselect" (dest: VWRITE, cond: VREAD, a: VREAD, b: VREAD)
            "s[dest+i] = s[cond+i] ? s[a+i] : s[b+i]" "`select`, lane by lane.";
        AddImm Flow "add_imm" (dest: WRITE, a: READ, number: Role::Word)
            "s[dest] = s[a] + number" "Adds a number, which may be negative.";
        Jump Flow "jump" (target: Role::Target)
            "pc = target" "Goes to a bundle. Past the last one, the core stops.";
        JumpIndirect Flow "jump_indirect" (a: READ)
            "pc = s[a]" "Goes to the bundle whose index is in scratch.";
        CondJump Flow "cond_jump" (cond: READ, target: Role::Target)
            "if s[cond]: pc = target" "Jumps if `cond` was not zero before this bundle.";
        CondJumpRel Flow "cond_jump_rel" (cond: READ, distance: Role::Distance)
            "if s[cond]: pc += distance" "`cond_jump`, counted from the next bundle: -1 repeats this one.";
        Halt Flow "halt" ()
            "stop" "Stops the core after this bundle.";
        Pause Flow "pause" ()
            "nothing" "A breakpoint for the debugger. Scoring runs through it, but charges its cycle.";
        TraceWrite Flow "trace_write" (a: READ)
            "trace_buf.append(s[a])" "Appends a word to the trace buffer.";
        CoreId Flow "coreid" (dest: WRITE)
            "s[dest] = core" "The core's number, which is 0 on the scored machine.";
        Comment Debug "comment" (text: Role::Note)
            "nothing" "A remark. It is free.";
        Compare Debug "compare" (a: READ, key: Role::Note)
            "s[a] == reference[key]" "Checks a word, as it was before this bundle, against the reference. It never changes a score.";
        VCompare Debug "vcompare" (a: VREAD, keys: Role::Note)
            "s[a+i] == reference[keys[i]]" "`compare` for a vector, with a list of 8 keys.";
        Assume Debug "assume" (a: READ, low: Role::Word, end: Role::Word)
            "low <= s[a] < end" "A promise that the packer relies on. It is free, and a run in which it is false fails.";
    }
}

impl Op {
    /// The operation's row in the instruction set's table.
    pub fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }

    /// The engine that runs the operation.
    pub fn engine(self) -> Engine {
        self.spec().engine
    }

    /// The operation's name in a program. A scalar operation and its vector twin share one.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// How the operation is written in bundle text, such as `alu + dest, a, b`.
    pub fn signature(self) -> String {
        let operands: Vec<_> = self.spec().operands.iter().map(|operand| operand.name).collect();
        format!("{} {} {}", self.engine(), self.name(), operands.join(", ")).trim_end().to_owned()
    }

    /// Whether it is a jump or a `halt`, after which the next bundle in the program may not be the next to
    /// run.
    pub fn is_branch(self) -> bool {
        matches!(self, Self::Jump | Self::JumpIndirect | Self::CondJump | Self::CondJumpRel | Self::Halt)
    }

    /// Whether it is a division or a remainder, scalar or vector, and so faults on a zero divisor.
    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::CeilDiv | Self::Rem | Self::VDiv | Self::VCeilDiv | Self::VRem)
    }

    /// Whether it is `select` or `vselect`, whose condition picks which one of the other two inputs is read.
    pub fn is_select(self) -> bool {
        matches!(self, Self::Select | Self::VSelect)
    }
}
