//! Loads and stores. Those of a thread's own variables become registers, where their addresses are constants.

use std::collections::BTreeMap;

use cyclelab_cuda_lang::{self as lang, Address, Layout, Scalar};
use cyclelab_source::OriginId;

use super::values::{Definition, Value};
use super::{Compiler, Variable};
use crate::kernel::{Access, FIRST_LOCAL, Instruction, Op, Register};

/// The first of the allocations that stand for variables in registers. None is left in a finished kernel.
const FIRST_OBJECT: u32 = 1 << 31;

/// One number of a variable: its object, and its offset in that.
pub(super) type Cell = (usize, u32);

/// A variable in one inlined call of its function.
pub(super) struct Object {
    /// It is `None` for one that the compiler has made itself.
    pub variable: Option<Variable>,
    size: u32,
    /// How many loops were open when it was made.
    level: usize,
    /// The size of the number at each offset that has been used, and its own register.
    cells: BTreeMap<u32, (u32, Register)>,
}

/// A change to what is known of a cell, kept so that it can be undone.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub cell: Cell,
    pub old: Option<Value>,
    /// Whether the program assigned to the cell, as against only reading it.
    pub is_assignment: bool,
}

impl Compiler<'_> {
    pub(super) fn new_object(&mut self, variable: Option<Variable>, size: u32) -> usize {
        self.objects.push(Object { variable, size, level: self.level(), cells: BTreeMap::new() });
        self.objects.len() - 1
    }

    pub(super) fn address_of(&self, object: usize) -> Value {
        let local = self.locals.iter().position(|&local| Some(local) == self.objects[object].variable);
        let allocation = local.map_or(FIRST_OBJECT + object as u32, |local| FIRST_LOCAL + local as u32);
        Value::of(Address::start_of(allocation))
    }

    /// Whether an address is known, and lies in an object that is kept in registers.
    pub(super) fn is_in_registers(&self, address: Value) -> bool {
        address.as_constant().and_then(|bits| self.object_at(bits)).is_some()
    }

    /// The object in registers that a pointer points into.
    pub(super) fn object_at(&self, pointer: u64) -> Option<usize> {
        let object = Address::of(pointer).allocation.checked_sub(FIRST_OBJECT)? as usize;
        // A double or a negative index may have any bits, but a pointer's offset is small.
        (object < self.objects.len() && Address::of(pointer).offset.unsigned_abs() < 1 << 28)
            .then_some(object)
    }

    /// The cell at an address, with its own register, if it is one that can be kept in a register.
    fn cell_at(&mut self, address: Value, scalar: Scalar) -> Option<(Cell, Register)> {
        let index = self.object_at(address.as_constant()?)?;
        let object = &self.objects[index];
        let (offset, size) = (Address::of(address.constant).offset as u32, scalar.size());
        let end = offset.checked_add(size).filter(|&end| end <= object.size);
        match end.map(|end| object.cells.range(..end).next_back()) {
            Some(Some((&start, &(known_size, home)))) if (start, known_size) == (offset, size) => {
                return Some(((index, offset), home));
            }
            Some(before) if before.is_none_or(|(start, (size, _))| start + size <= offset) => {}
            // It is out of bounds, or takes the same bytes for numbers of another size.
            _ => {
                self.misfits.extend(object.variable);
                return None;
            }
        }
        let home = self.new_register(scalar.is_wide(), Definition { is_home: true, ..Definition::default() });
        self.objects[index].cells.insert(offset, (size, home));
        Some(((index, offset), home))
    }

    /// Notes what a cell holds, or with `None`, that it is not known.
    pub(super) fn set_known(&mut self, cell: Cell, value: Option<Value>, is_assignment: bool) {
        let old = self.put(cell, value);
        self.changes.push(Change { cell, old, is_assignment });
    }

    pub(super) fn put(&mut self, cell: Cell, value: Option<Value>) -> Option<Value> {
        match value {
            Some(value) => self.known.insert(cell, value),
            None => self.known.remove(&cell),
        }
    }

    pub(super) fn load(&mut self, access: lang::Access, address: Value, origin: OriginId) -> Value {
        let scalar = access.scalar;
        let Some((cell, home)) = self.cell_at(address, scalar) else {
            return self.load_many(access, 1, address, origin)[0];
        };
        let value = self.known.get(&cell).copied().unwrap_or_else(|| {
            let changer = self.levels.iter().rposition(|level| level.changed.contains(&cell));
            let level = changer.unwrap_or(0).max(self.objects[cell.0].level).min(self.level());
            let read = self.new_register(scalar.is_wide(), Definition { level, ..Definition::default() });
            self.levels[level].code.push(Instruction::new(Op::Get, &[home], &[read], origin));
            self.set_known(cell, Some(read.into()), false);
            read.into()
        });
        // The same byte may have been written as signed, and be read as unsigned.
        if scalar.size() < 4 && !matches!(scalar, Scalar::Bool | Scalar::BF16 | Scalar::F16) {
            self.convert(Scalar::U32, scalar, value, origin)
        } else {
            value
        }
    }

    pub(super) fn store(&mut self, access: lang::Access, address: Value, value: Value, origin: OriginId) {
        let Some((cell, home)) = self.cell_at(address, access.scalar) else {
            return self.store_many(access, address, &[value], origin);
        };
        // Most of these are never read, since the value is known, and are dropped later.
        let register = self.in_register(value, access.scalar, origin);
        let level = self.level();
        self.levels[level].code.push(Instruction::new(Op::Set, &[register], &[home], origin));
        self.set_known(cell, Some(value), true);
    }

    /// An access to memory, and the register that its address is counted from.
    pub(super) fn in_memory(&mut self, access: lang::Access, address: Value) -> (Access, Register) {
        let base = self.base_register(address);
        (Access { scalar: access.scalar, offset: address.constant, is_volatile: access.is_volatile }, base)
    }

    fn load_many(
        &mut self,
        access: lang::Access,
        count: usize,
        address: Value,
        origin: OriginId,
    ) -> Vec<Value> {
        let (access, base) = self.in_memory(access, address);
        let key = (Op::Load(access), [base][..].into(), count, self.memory_version);
        let outputs =
            self.available.get(&key).copied().filter(|_| !access.is_volatile).unwrap_or_else(|| {
                let outputs = self.emit(key.0, &[base], &vec![access.scalar.is_wide(); count], origin);
                self.available.insert(key, outputs);
                self.made.push(key);
                outputs
            });
        outputs.iter().map(|&output| output.into()).collect()
    }

    fn store_many(&mut self, access: lang::Access, address: Value, values: &[Value], origin: OriginId) {
        let (access, base) = self.in_memory(access, address);
        let values =
            Vec::from_iter(values.iter().map(|&value| self.in_register(value, access.scalar, origin)));
        self.emit(Op::Store(access), &[&[base], &values[..]].concat(), &[], origin);
        self.memory_version += 1;
    }

    /// Copies a struct, or with no `from` fills it with zeros. An aligned one such as a `float4` moves at once.
    pub(super) fn copy(
        &mut self,
        layout: &Layout,
        numbers: &[(u32, Scalar)],
        to: Value,
        from: Option<Value>,
        origin: OriginId,
    ) {
        let mut rest = numbers;
        while let Some(&(offset, scalar)) = rest.first() {
            let fits = |&count: &usize| {
                let bytes = count as u32 * scalar.size();
                let are_alike = rest.get(..count).is_some_and(|run| {
                    (0..).zip(run).all(|(at, &it)| it == (offset + at * scalar.size(), scalar))
                });
                are_alike && bytes <= layout.alignment.min(16) && offset.is_multiple_of(bytes)
            };
            let count = [4, 2].into_iter().find(fits).unwrap_or(1);
            let access = lang::Access { scalar, is_volatile: false };
            let places = rest[..count].iter().map(|number| number.0);
            let values = match from {
                None => vec![Value::of(0); count],
                Some(from) if self.is_in_registers(from) => {
                    places.clone().map(|at| self.load(access, from.plus(at), origin)).collect()
                }
                Some(from) => self.load_many(access, count, from.plus(offset), origin),
            };
            if self.is_in_registers(to) {
                places.zip(values).for_each(|(at, value)| self.store(access, to.plus(at), value, origin));
            } else {
                self.store_many(access, to.plus(offset), &values, origin);
            }
            rest = &rest[count..];
        }
    }
}
