//! Tensors whose elements cannot be told apart beforehand, since they are read as another type or by indices.

use std::collections::hash_map::Entry;

use super::pattern::MAX_ELEMENTS;
use super::{Program, Site};
use crate::DType;

/// The most unusual way in which a program uses a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// Each view has the tensor's own type, and fixed addresses.
    Plain,
    /// Some view has an indirect address.
    Indirect,
    /// Some view reads or writes its bytes as another type.
    Recast,
}

impl Program {
    /// Fills in each tensor's [`Access`], and makes the site that each recast view sees.
    pub(super) fn find_accesses(&mut self) -> Result<(), String> {
        let mut operand_forms = self.forms.iter().flat_map(|form| &form.operands);
        let is_plain = operand_forms.all(|it| it.dtype.is_none() && it.index.is_none());
        for op in self.ops.iter().filter(|_| !is_plain) {
            let operands = &self.operands[op.first_operand as usize..];
            for (form, operand) in self.forms[op.form as usize].operands.iter().zip(operands) {
                let (site, access) =
                    (self.tensors[operand.tensor as usize], &mut self.accesses[operand.tensor as usize]);
                if let Some(dtype) = form.dtype {
                    *access = Access::Recast;
                    if let Entry::Vacant(entry) = self.recast_sites.entry((site, dtype as u8)) {
                        entry.insert(self.sites[site as usize].recast(dtype)?);
                    }
                } else if form.index.is_some() {
                    *access = Access::Indirect.max(*access);
                }
            }
        }
        Ok(())
    }
}

impl Site {
    /// The same bytes, as elements of `dtype`.
    fn recast(&self, dtype: DType) -> Result<Self, String> {
        let rows = self.shape.first().copied().filter(|_| self.is_on_chip()).unwrap_or(1);
        let row_bytes = u64::from(self.elements / rows.max(1)) * u64::from(self.element_bytes());
        let width = row_bytes / u64::from(dtype.bytes());
        if !row_bytes.is_multiple_of(dtype.bytes().into()) || width * u64::from(rows) > MAX_ELEMENTS {
            return Err(format!("the bytes of `{}` cannot be read as {}", self.name, dtype.name()));
        }
        let (name, width) = (self.name.clone(), width as u32);
        Ok(Self {
            name,
            dtype,
            shape: vec![rows, width],
            elements: rows * width,
            width,
            is_packed: true,
            values: Vec::new(),
            ..*self
        })
    }
}
