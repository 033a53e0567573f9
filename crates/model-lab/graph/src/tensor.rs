//! Reading and making the tensors that a model stores.

use std::mem::take;

use bytes::Bytes;

use crate::Element;
use crate::onnx::Tensor;

pub(crate) fn product(dims: &[usize]) -> u64 {
    dims.iter().fold(1, |product: u64, &dim| product.saturating_mul(dim as u64))
}

impl Tensor {
    /// An unnamed tensor whose data is `raw`, little-endian and row-major. Its length is not checked.
    pub fn new(element: Element, shape: &[usize], raw: impl Into<Bytes>) -> Self {
        let dims = shape.iter().map(|&dim| dim as i64).collect();
        Self { dims, data_type: element.0, raw: raw.into(), ..Self::default() }
    }

    /// An unnamed `float32` tensor of `values`, in row-major order.
    pub fn of_floats(shape: &[usize], values: impl IntoIterator<Item = f32>) -> Self {
        Self::new(Element::F32, shape, Vec::from_iter(values.into_iter().flat_map(f32::to_le_bytes)))
    }

    /// An unnamed `int64` tensor of `values`, in row-major order.
    pub fn of_integers(shape: &[usize], values: impl IntoIterator<Item = i64>) -> Self {
        Self::new(Element::I64, shape, Vec::from_iter(values.into_iter().flat_map(i64::to_le_bytes)))
    }

    /// The tensor under this name, by which nodes read it as a weight.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// The type of the tensor's elements.
    pub fn element(&self) -> Element {
        Element(self.data_type)
    }

    /// The size of each axis, clamped between 0 and `i32::MAX` in case the file is damaged.
    pub fn shape(&self) -> Vec<usize> {
        self.dims.iter().map(|&dim| dim.clamp(0, i32::MAX.into()) as usize).collect()
    }

    /// The number of elements that the shape says it has, which is 1 for a scalar.
    pub fn count(&self) -> u64 {
        product(&self.shape())
    }

    /// The size of its data in bytes, as its shape and type say, whether or not that data is there.
    pub fn bytes(&self) -> u64 {
        self.element().bytes_of(self.count())
    }

    /// Whether every axis has a size from 0 to `i32::MAX`, and `raw` is exactly as long as the shape and type
    /// say. The length is not checked for elements of no fixed size.
    pub fn is_whole(&self) -> bool {
        let are_dims_sane = self.dims.iter().all(|dim| (0..=i32::MAX.into()).contains(dim));
        are_dims_sane && (self.element().bits() == 0 || self.raw.len() as u64 == self.bytes())
    }

    /// The elements in row-major order, or `None` unless the tensor is `float32`.
    pub fn floats(&self) -> Option<Vec<f32>> {
        (self.element() == Element::F32).then(|| self.decoded(f32::from_le_bytes))
    }

    /// The elements in row-major order, or `None` unless the tensor is `int64`, `int32`, `bool`, or a 16-bit
    /// or 8-bit integer type.
    pub fn integers(&self) -> Option<Vec<i64>> {
        Some(match self.element() {
            Element::I64 => self.decoded(i64::from_le_bytes),
            Element::I32 => self.decoded(|bytes| i32::from_le_bytes(bytes).into()),
            Element::I16 => self.decoded(|bytes| i16::from_le_bytes(bytes).into()),
            Element::U16 => self.decoded(|bytes| u16::from_le_bytes(bytes).into()),
            Element::I8 => self.decoded(|bytes| i8::from_le_bytes(bytes).into()),
            Element::U8 | Element::BOOL => self.decoded(|[byte]| byte.into()),
            _ => return None,
        })
    }

    /// The elements, each made by `decode` from `N` bytes of `raw`. The element type is not checked.
    pub fn decoded<const N: usize, T>(&self, decode: impl Fn([u8; N]) -> T) -> Vec<T> {
        self.raw.as_chunks().0.iter().map(|&bytes| decode(bytes)).collect()
    }

    /// An unnamed copy with only the slices at the indices `kept` along `axis`, in that order. The tensor
    /// must be whole, and the axis and indices in range.
    pub fn select(&self, axis: usize, kept: &[usize]) -> Self {
        let mut shape = self.shape();
        let slice = self.element().bytes_of(product(&shape[axis + 1..])) as usize;
        let mut raw = Vec::new();
        for outer in self.raw.chunks((slice * shape[axis]).max(1)) {
            kept.iter().for_each(|index| raw.extend(&outer[index * slice..][..slice]));
        }
        shape[axis] = kept.len();
        Self::new(self.element(), &shape, raw)
    }

    /// The data of a tensor of this shape and type that is zero but for `values`, which lie at `indices`.
    /// It is `None` if the indices do not fit.
    pub(crate) fn scattered(&self, values: &Self, indices: &Self) -> Option<Bytes> {
        let shape = self.shape();
        let width = Some(self.element().bits() as usize / 8).filter(|&width| width > 0)?;
        let bounds = if indices.dims.len() == 2 { shape } else { vec![self.count() as usize] };
        let indices = indices.integers()?;
        if indices.len() * width != values.raw.len() * bounds.len() {
            return None;
        }
        let mut raw = vec![0; self.bytes() as usize];
        for (value, coordinates) in values.raw.chunks(width).zip(indices.chunks(bounds.len().max(1))) {
            let mut place = 0;
            for (&at, &bound) in coordinates.iter().zip(&bounds) {
                place = place * bound + usize::try_from(at).ok().filter(|&at| at < bound)?;
            }
            raw.get_mut(place * width..)?.get_mut(..value.len())?.copy_from_slice(value);
        }
        Some(raw.into())
    }

    /// Moves numbers that are stored in typed lists into `raw`.
    pub(crate) fn pack(&mut self) {
        // Narrow types are stored one to an integer, and 4-bit ones two.
        let width = self.element().bits().div_ceil(8) as usize;
        let narrow = |value: u64| value.to_le_bytes().into_iter().take(width);
        let mut raw = Vec::from_iter(take(&mut self.float_data).into_iter().flat_map(f32::to_le_bytes));
        raw.extend(take(&mut self.double_data).into_iter().flat_map(f64::to_le_bytes));
        raw.extend(take(&mut self.int64_data).into_iter().flat_map(i64::to_le_bytes));
        raw.extend(take(&mut self.int32_data).into_iter().flat_map(|value| narrow(value as u64)));
        raw.extend(take(&mut self.uint64_data).into_iter().flat_map(narrow));
        if self.raw.is_empty() {
            self.raw = raw.into();
        }
    }
}
