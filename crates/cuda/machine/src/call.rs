//! How a task calls a program's `solve`.

use cyclelab_cuda_lang::Scalar;

/// The arguments of `solve`: pointers to the inputs, then pointers to the outputs, and then numbers.
pub(crate) struct Call {
    pub inputs: Vec<Array>,
    pub outputs: Vec<Array>,
    pub numbers: Vec<Number>,
}

/// An argument that is passed by value, such as a size.
pub(crate) struct Number {
    pub name: String,
    pub element: Element,
    pub bits: u32,
}

/// A row-major array of 32-bit elements in the GPU's memory.
pub(crate) struct Array {
    pub name: String,
    pub shape: Vec<u32>,
    pub element: Element,
}

/// The type of a [`Number`], or of an [`Array`]'s elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Float,
    Int,
    Unsigned,
}

impl Element {
    pub const ALL: [Self; 3] = [Self::Float, Self::Int, Self::Unsigned];

    /// The name that NumPy gives the type.
    pub fn dtype(self) -> &'static str {
        ["float32", "int32", "uint32"][self as usize]
    }

    /// The name that C++ gives the type.
    pub fn keyword(self) -> &'static str {
        ["float", "int", "unsigned"][self as usize]
    }

    pub fn scalar(self) -> Scalar {
        [Scalar::F32, Scalar::I32, Scalar::U32][self as usize]
    }

    /// The number that a word of this type stands for.
    pub fn value(self, bits: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits).into(),
            Self::Int => bits.cast_signed().into(),
            Self::Unsigned => bits.into(),
        }
    }
}

impl Number {
    pub fn size(name: &str, size: u32) -> Self {
        Self { name: name.to_owned(), element: Element::Int, bits: size }
    }
}

impl Array {
    pub fn length(&self) -> usize {
        self.shape.iter().map(|&size| size as usize).product()
    }
}

impl Call {
    /// The inputs, and then the outputs.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The declaration of each of `solve`'s parameters.
    pub fn declarations(&self) -> Vec<String> {
        let pointer = |array: &Array| format!("{}* {}", array.element.keyword(), array.name);
        let inputs = self.inputs.iter().map(|array| format!("const {}", pointer(array)));
        let numbers =
            self.numbers.iter().map(|number| format!("{} {}", number.element.keyword(), number.name));
        inputs.chain(self.outputs.iter().map(pointer)).chain(numbers).collect()
    }

    /// The head of the function that a program must define.
    pub fn signature(&self) -> String {
        format!("void solve({})", self.declarations().join(", "))
    }
}
