//! One description of some tensor code. Its text, its bound and its modelled time all come from this,
//! so they cannot disagree.

use cyclelab_roofline::{DType, LAUNCH_SECONDS, Roof, Term, Unit};

use super::Cause;

/// An intermediate counts as materialised if it is this many times the inputs and the result together.
const BLOWN_UP: f64 = 4.0;

/// An index into a script's tensors.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Value(pub usize);

pub(super) struct Tensor {
    pub name: &'static str,
    pub shape: Vec<Term>,
    /// `None` for an input.
    pub source: Option<(Op, Vec<Value>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Op {
    /// Python in which `$0` and `$1` are the operands. It takes one operation for each value of its result.
    Elementwise(&'static str),
    /// The same, but done by NumPy on the host.
    OnHost(&'static str),
    /// Over the last axis, which it keeps.
    Sum,
    Softmax,
    /// Of every row of one with every row of the other.
    Differences,
    Matmul,
    /// With the second operand's last two axes swapped.
    MatmulTransposed,
    FusedAttention,
}

pub(super) struct Script {
    pub dtype: DType,
    /// The inputs first, and the result last.
    pub tensors: Vec<Tensor>,
    pub is_compiled: bool,
    /// Whether it takes its first input a row at a time.
    pub is_by_row: bool,
    /// Whether its first input arrives on the host, and its result goes back there.
    pub is_from_host: bool,
}

/// Where a script's modelled time goes.
pub(super) struct Timing {
    pub seconds: f64,
    pub launches: f64,
    pub copied_bytes: f64,
    pub moved_bytes: f64,
    /// The largest share of what it takes beyond its bound.
    pub main_loss: Cause,
}

fn product(sizes: &[Term]) -> Term {
    sizes.iter().fold(1.0.into(), |product, size| product * size)
}

/// Like terms are gathered: `x + x + y` is `2 × x + y`.
fn gathered(terms: Vec<Term>) -> Term {
    let firsts = terms.iter().enumerate().filter(|(index, term)| !terms[..*index].contains(term));
    firsts.map(|(_, term)| terms.iter().filter(|other| *other == term).count() as f64 * term).sum()
}

impl Op {
    fn is_matmul(self) -> bool {
        matches!(self, Self::Matmul | Self::MatmulTransposed | Self::FusedAttention)
    }
}

impl Script {
    pub fn new(dtype: DType) -> Self {
        Self { dtype, tensors: Vec::new(), is_compiled: false, is_by_row: false, is_from_host: false }
    }

    pub fn input(&mut self, name: &'static str, shape: &[&Term]) -> Value {
        let shape = shape.iter().copied().cloned().collect();
        self.tensors.push(Tensor { name, shape, source: None });
        Value(self.tensors.len() - 1)
    }

    pub fn add(&mut self, name: &'static str, op: Op, operands: &[Value]) -> Value {
        let (first, second) = (&self[operands[0]].shape, &self[operands[operands.len() - 1]].shape);
        let ending = |last: &Term| [&first[..first.len() - 1], std::slice::from_ref(last)].concat();
        let shape = match op {
            Op::Elementwise(_) | Op::OnHost(_) | Op::Softmax | Op::FusedAttention => first.clone(),
            Op::Sum => ending(&1.0.into()),
            Op::Differences => [&first[..1], &second[..]].concat(),
            Op::Matmul => ending(&second[second.len() - 1]),
            Op::MatmulTransposed => ending(&second[second.len() - 2]),
        };
        self.tensors.push(Tensor { name, shape, source: Some((op, operands.into())) });
        Value(self.tensors.len() - 1)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Tensor> {
        self.tensors.iter().filter(|tensor| tensor.source.is_none())
    }

    pub fn result(&self) -> &Tensor {
        &self.tensors[self.tensors.len() - 1]
    }

    pub fn lines(&self) -> impl Iterator<Item = (&Tensor, Op, &[Value])> {
        self.tensors
            .iter()
            .filter_map(|tensor| tensor.source.as_ref().map(|(op, operands)| (tensor, *op, &operands[..])))
    }

    fn line_flops(&self, (tensor, op, operands): (&Tensor, Op, &[Value])) -> Term {
        let first = &self[operands[0]].shape;
        match op {
            Op::Matmul | Op::MatmulTransposed => 2.0 * product(&tensor.shape) * &first[first.len() - 1],
            Op::FusedAttention => 4.0 * product(first) * &first[first.len() - 2],
            Op::Sum => product(first),
            _ => product(&tensor.shape),
        }
    }

    pub fn has_matmul(&self) -> bool {
        self.lines().any(|line| line.1.is_matmul())
    }

    /// Beside a matmul, other arithmetic is left out.
    pub fn flops(&self) -> Term {
        let counted = self.lines().filter(|line| line.1.is_matmul() || !self.has_matmul());
        gathered(counted.map(|line| self.line_flops(line)).collect())
    }

    /// Each input read once, and the result written once.
    pub fn least_bytes(&self) -> Term {
        let size = Term::given("a", "size of a value", self.dtype.bytes(), Unit::Bytes);
        size * gathered(self.inputs().chain([self.result()]).map(|tensor| product(&tensor.shape)).collect())
    }

    pub fn bytes_of(&self, tensor: &Tensor) -> f64 {
        self.dtype.bytes() * product(&tensor.shape).value
    }

    pub fn largest(&self) -> &Tensor {
        let largest = self.tensors.iter().max_by(|a, b| self.bytes_of(a).total_cmp(&self.bytes_of(b)));
        largest.expect("a script has an input")
    }

    /// Each kernel's FLOPs and bytes. The compiler makes one kernel of a script that has no matmul.
    fn kernels(&self) -> Vec<(f64, f64)> {
        if self.is_compiled && !self.has_matmul() {
            return vec![(self.flops().value, self.least_bytes().value)];
        }
        let kernel = |line @ (result, _, operands): (&Tensor, Op, &[Value])| {
            let distinct = operands.iter().enumerate().filter(|(index, it)| !operands[..*index].contains(it));
            let read: f64 = distinct.map(|(_, &operand)| self.bytes_of(&self[operand])).sum();
            (self.line_flops(line).value, read + self.bytes_of(result))
        };
        self.lines().filter(|line| !matches!(line.1, Op::OnHost(_))).map(kernel).collect()
    }

    /// Each kernel reaches `efficiency` of its roofline. Launches queue while the chip works, and copies wait for both.
    pub fn time(&self, roof: &Roof, host_link: f64, efficiency: f64) -> Timing {
        let (kernels, first) = (self.kernels(), &self.tensors[0]);
        let bound =
            |flops: f64, bytes: f64| (flops / roof.peak.value).max(bytes / roof.bandwidth.value) / efficiency;
        let device: f64 = kernels.iter().map(|&(flops, bytes)| bound(flops, bytes)).sum();
        // Storing a row is one more kernel.
        let launches = if self.is_by_row {
            first.shape[0].value * (kernels.len() + 1) as f64
        } else {
            kernels.len() as f64
        };
        let on_host = self.lines().filter(|line| matches!(line.1, Op::OnHost(_)));
        let copied_bytes = on_host.map(|line| 2.0 * self.bytes_of(line.0)).sum::<f64>()
            + if self.is_from_host { self.bytes_of(first) + self.bytes_of(self.result()) } else { 0.0 };

        let is_blown_up = self.bytes_of(self.largest()) > BLOWN_UP * self.least_bytes().value;
        let waste = if is_blown_up { Cause::Materialised } else { Cause::Unfused };
        let losses = [
            (Cause::Copies, copied_bytes / host_link),
            (Cause::Loop, launches * LAUNCH_SECONDS - device),
            (waste, device - bound(self.flops().value, self.least_bytes().value)),
        ];
        let seconds = (LAUNCH_SECONDS + device).max(launches * LAUNCH_SECONDS) + copied_bytes / host_link;
        let moved_bytes = kernels.iter().map(|kernel| kernel.1).sum();
        let main_loss = losses.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(waste, |loss| loss.0);
        Timing { seconds, launches, copied_bytes, moved_bytes, main_loss }
    }
}

impl std::ops::Index<Value> for Script {
    type Output = Tensor;

    fn index(&self, value: Value) -> &Tensor {
        &self.tensors[value.0]
    }
}
