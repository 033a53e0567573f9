//! Reads the arrays of a NumPy `.npz` file.
//!
//! The npyz crate would bring a parser generator and some 30 crates in all, which take 16 s to compile on two cores.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cyclelab_graph::check_size;
use cyclelab_source::literal::{Reader, Scalar};
use cyclelab_source::words::excerpt;
use half::f16;

pub(crate) struct Array {
    pub shape: Vec<usize>,
    /// The distance between neighbours along each axis, in elements.
    strides: Vec<usize>,
    width: usize,
    is_big_endian: bool,
    /// From little-endian bytes, padded with zeros.
    decode: fn(u64) -> f64,
    data: Vec<u8>,
}

pub(crate) fn read(name: &str, bytes: &[u8]) -> Result<BTreeMap<String, Array>, String> {
    if !bytes.starts_with(b"PK") {
        return Err(format!("{name} is not an .npz file. Write one with `numpy.savez`"));
    }
    let files =
        cyclelab_formats::unzip(name, bytes, |total| check_size(&format!("{name}, unpacked,"), total))?;
    let array = |(path, bytes): (String, Cow<[u8]>)| {
        let key = path.trim_end_matches(".npy").to_owned();
        let array = Array::read(bytes.into_owned())
            .map_err(|cause| format!("the array `{}` of {name} {cause}", excerpt(&key)))?;
        Ok((key, array))
    };
    files.into_iter().map(array).collect()
}

impl Array {
    fn read(mut file: Vec<u8>) -> Result<Self, String> {
        const DAMAGED: &str = "is damaged";
        let (start, length) = match *file.strip_prefix(b"\x93NUMPY").ok_or("is not a NumPy array")? {
            [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
            [_, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
            _ => return Err(DAMAGED.to_owned()),
        };
        let header =
            file[start..].get(..length as usize).and_then(|it| str::from_utf8(it).ok()).ok_or(DAMAGED)?;
        let (mut kind, mut is_fortran, mut shape) = (String::new(), false, Vec::new());
        let fields = Reader::new(header).map(|reader, key| match &*key {
            "shape" => reader.list(|reader| {
                shape.push(
                    reader.scalar()?.integer().and_then(|size| size.try_into().ok()).unwrap_or(usize::MAX),
                );
                Ok(())
            }),
            "descr" => {
                reader.scalar_or_skip().map(|it| kind = it.map_or("records".into(), Scalar::into_text).into())
            }
            _ => reader.scalar().map(|it| is_fortran = it == Scalar::Bool(true)),
        });
        fields.map_err(|_| DAMAGED)?;

        let (width, decode): (_, fn(u64) -> f64) = match kind.trim_start_matches(['<', '>', '|', '=']) {
            "f2" => (2, |bits| f16::from_bits(bits as u16).into()),
            "f4" => (4, |bits| f32::from_bits(bits as u32).into()),
            "f8" => (8, f64::from_bits),
            "i1" => (1, |bits| (bits as i8).into()),
            "i2" => (2, |bits| (bits as i16).into()),
            "i4" => (4, |bits| (bits as i32).into()),
            "i8" => (8, |bits| bits as i64 as f64),
            "u1" | "b1" => (1, |bits| bits as f64),
            "u2" => (2, |bits| bits as f64),
            "u4" => (4, |bits| bits as f64),
            "u8" => (8, |bits| bits as f64),
            _ => return Err(format!("has the type `{}`, which is not a number", excerpt(&kind))),
        };
        let data = file.split_off(start + length as usize);
        if shape.first() == Some(&0) {
            return Err("is empty".to_owned());
        } else if shape.iter().try_fold(width, |bytes: usize, &size| bytes.checked_mul(size))
            != Some(data.len())
        {
            return Err(DAMAGED.to_owned());
        }
        let stride =
            |axis: usize| if is_fortran { &shape[..axis] } else { &shape[axis + 1..] }.iter().product();
        let strides = (0..shape.len()).map(stride).collect();
        Ok(Self { strides, shape, width, is_big_endian: kind.starts_with('>'), decode, data })
    }

    /// The numbers of some rows, in row-major order.
    pub fn rows(&self, rows: std::ops::Range<usize>) -> impl Iterator<Item = f64> {
        let row: usize = self.shape.iter().skip(1).product();
        (rows.start * row..rows.end * row).map(|mut flat| {
            let mut offset = 0;
            for (size, stride) in self.shape.iter().zip(&self.strides).rev() {
                (offset, flat) = (offset + flat % size * stride, flat / size);
            }
            let mut bytes = [0; 8];
            bytes[..self.width].copy_from_slice(&self.data[offset * self.width..][..self.width]);
            if self.is_big_endian {
                bytes[..self.width].reverse();
            }
            (self.decode)(u64::from_le_bytes(bytes))
        })
    }
}
