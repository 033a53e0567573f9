//! The machine's rules for single operations, and for what a kernel may write and must write.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;

use super::Memory::{Hbm, Psum, Sbuf};
use super::instructions::{Operands, Reach, Unit};
use super::rule::{Broken, COPY_FIRST, require, require_generation, wrong_memory};
use super::{Form, OpId, Operation, Output, Package, Program, Role, Site, View, tuple};
use crate::chip::{MAX_CORES, MAX_FREE_AXES};
use crate::{Chip, Engine, PARTITIONS};

impl Program {
    pub(super) fn validate(&self) -> Result<(), Box<Diagnostic>> {
        self.check_sites()?;
        let is_direct = self.first_direct_site().is_some();
        let mut views = Vec::new();
        for op in self.op_ids() {
            views.clear();
            views.extend(self.views(op));
            let operation = &self.form(op).operation;
            let operands = Operands::new(self.form(op), &views);
            check_reach(self.form(op), &views)
                .and_then(|()| {
                    views.iter().try_for_each(|view| {
                        check_bounds(view, self.package == Package::Current && !is_on_an_engine(operation))
                    })
                })
                .and_then(|()| check_memories(operation, operands))
                .and_then(|()| check_shapes(operation, operands))
                .and_then(|()| views.iter().try_for_each(check_partitions))
                .and_then(|()| check_patterns(operation, &views))
                .and_then(|()| operation.instruction().check_types(operands))
                .and_then(|()| self.check_use(op, is_direct))
                .map_err(|(code, message, hint)| {
                    // A tile that is too tall is best mended where it is declared.
                    let tall = views
                        .iter()
                        .find(|view| code == "partition-limit" && check_partitions(view).is_err());
                    let places = tall.map_or_else(|| self.places(op), |view| self.site_places(view.site));
                    Diagnostic::error(code, message).hint(hint).at(places)
                })?;
        }
        Ok(())
    }

    /// A tile that the kernel has placed, if that keeps the compiler from placing others. Today's can mix the two.
    fn first_direct_site(&self) -> Option<&Site> {
        self.sites.iter().find(|site| site.address.is_some()).filter(|_| self.package == Package::Old)
    }

    fn check_sites(&self) -> Result<(), Box<Diagnostic>> {
        let direct = self.first_direct_site();
        let input_count = self.inputs().count();
        for tensor in self.tensor_ids() {
            let site = self.site(tensor);
            let (name, is_on_chip) = (&site.name, site.is_on_chip());
            let is_sound = match site.role {
                Role::Input => !is_on_chip && (tensor as usize) < input_count,
                Role::Zeroed => site.memory == Psum && site.address.is_none(),
                Role::Constant => !is_on_chip && site.values.len() == site.elements as usize,
                Role::Accumulator => site.memory == Sbuf && site.width == 1,
                Role::Declared | Role::Result => true,
            };
            let is_sound = is_sound
                && usize::from(site.core) < MAX_CORES
                && (site.first_partition == 0
                    || site.address.is_some() && site.shape.first() > Some(&site.first_partition))
                && if is_on_chip { !site.shape.is_empty() } else { site.address.is_none() };
            let is_automatic = is_on_chip
                && site.address.is_none()
                && !matches!(site.role, Role::Result | Role::Accumulator);
            require(is_sound, || {
                (
                    "malformed-program",
                    format!("`{name}` cannot lie where it does"),
                    "See the format in the manual.",
                )
            })
            .and_then(|()| match direct.filter(|_| is_automatic) {
                Some(direct) => Err((
                    "direct-allocation",
                    format!("`{name}` is allocated automatically, but `{}` directly", direct.name),
                    "A kernel must declare all of its tiles with `mod_alloc`, or none.",
                )),
                None => Ok(()),
            })
            .map_err(|(code, message, hint)| {
                Diagnostic::error(code, message).hint(hint).at(self.site_places(site))
            })?;
        }
        Ok(())
    }

    fn check_use(&self, op: OpId, is_direct: bool) -> Result<(), Broken> {
        let are_read_only = self.package == Package::Old && !self.outputs.is_empty();
        let input = self.results(op).find(|result| result.site.role == Role::Input && are_read_only);
        if let Some(input) = input {
            let message = format!("this writes to `{}`, which is an argument of the kernel", input.site.name);
            return Err((
                "read-only-input",
                message,
                "Make a tensor with `buffer=nl.shared_hbm`, and return that.",
            ));
        }
        let operation = &self.form(op).operation;
        let is_tensor_transpose = matches!(operation, Operation::Transpose(_))
            && operation.instruction().unit() == Unit::Engine(Engine::Tensor);
        require(!is_direct || !is_tensor_transpose, || {
            let message = "a kernel with direct allocation cannot transpose on the Tensor engine".to_owned();
            (
                "direct-allocation",
                message,
                "Use `engine=nisa.vector_engine`, or multiply by an identity matrix.",
            )
        })
    }

    /// Checks the rules that differ between chips.
    pub(crate) fn check_on(&self, chip: &Chip) -> Result<(), Box<Diagnostic>> {
        let (mut views, mut last_checked) = (Vec::new(), vec![None; self.forms.len()]);
        for op in self.op_ids() {
            // These rules depend only on the form and on where its first operand lies.
            let View { tensor, site, offset, .. } = self.view(op, 0);
            let place = Some((self.tensors[tensor as usize], site.address.map(|_| offset)));
            if std::mem::replace(&mut last_checked[self.form_id(op)], place) == place {
                continue;
            }
            let form = self.form(op);
            views.clear();
            views.extend(self.views(op));
            check_generation(form, chip)
                .and_then(|()| form.operation.instruction().check_on(chip, Operands::new(form, &views)))
                .map_err(|(code, message, hint)| self.error(op, code, message, hint))?;
        }
        Ok(())
    }

    pub(super) fn check_output_bounds(&self) -> Result<(), Box<Diagnostic>> {
        self.outputs.iter().map(|output| self.output_view(output)).try_for_each(|view| {
            check_bounds(&view, false).map_err(|(code, message, hint)| {
                Diagnostic::error(code, message).hint(hint).at(self.site_places(view.site)).into()
            })
        })
    }

    pub(super) fn settle_outputs(&mut self) -> Result<(), Box<Diagnostic>> {
        if self.outputs.is_empty() {
            let written = (0..).zip(self.inputs()).filter(|&(tensor, _)| self.is_written(tensor));
            self.outputs = written.map(|(tensor, site)| Output::whole(tensor, site)).collect();
        }
        if self.outputs.is_empty() {
            let error =
                Diagnostic::error("output-unwritten", "the kernel returns nothing, and writes no argument");
            let last = self.op_ids().last().map(|op| self.places(op)).unwrap_or_default();
            return Err(error.hint("End it with `return out`.").at(last).into());
        }
        for view in self.outputs.iter().map(|output| self.output_view(output)) {
            let (name, hint) = (&view.site.name, "Does a loop run 0 times, because `n // size` rounds down?");
            require(
                (self.is_written(view.tensor) || self.package == Package::Current && self.outputs.len() > 1)
                    && view.site.memory == Hbm,
                || {
                    (
                        "output-unwritten",
                        format!("nothing is stored to `{name}`, which the kernel returns"),
                        hint,
                    )
                },
            )
            .map_err(|(code, message, hint)| {
                Diagnostic::error(code, message).hint(hint).at(self.site_places(view.site))
            })?;
        }
        Ok(())
    }
}

fn check_generation(form: &Form, chip: &Chip) -> Result<(), Broken> {
    let row = form.operation.row();
    require_generation(chip, row.since, || format!("`{}`", row.name))?;
    require_generation(chip, 2 + form.core, || "running on two cores".to_owned())?;
    if form.indexed().any(|(_, index)| index.is_shared) {
        require_generation(chip, 4, || "`.indirect()`".to_owned())?;
    }
    Ok(())
}

/// Checks that a compute engine uses only its own core's tiles, and that each element has its index.
fn check_reach(form: &Form, views: &[View]) -> Result<(), Broken> {
    let is_own = |view: &View| !view.site.is_on_chip() || view.site.core == form.core;
    let is_received = |view: &View| !view.is_written && form.operation.instruction().unit() == Unit::Dma;
    if let Some(view) = views.iter().find(|view| !is_own(view) && !is_received(view)) {
        return wrong_memory(view, "it belongs to the other core", "Exchange tiles with `nisa.sendrecv`.");
    }
    for ((at, index), indices) in form.indexed().zip(&views[views.len() - form.indexed().count()..]) {
        if indices.site.memory != Sbuf {
            return wrong_memory(indices, "indices must be in SBUF", "Load them first.");
        }
        if index.is_shared {
            check_shared_indices(form, &views[at], indices)?;
            continue;
        }
        require(indices.count() == views[at].count() && views[at].count() == views[0].count(), || {
            let message =
                format!("the indices {} do not fit the view {}", indices.shape(), views[at].shape());
            ("shape-mismatch", message, "Give one index for each partition, or one for all.")
        })?;
    }
    Ok(())
}

fn check_shared_indices(form: &Form, view: &View, indices: &View) -> Result<(), Broken> {
    let is_plain = form.mask.is_empty() && form.indexed().all(|(_, index)| index.is_shared && !index.skips);
    require(is_plain && is_on_an_engine(&form.operation) && view.site.is_on_chip(), || {
        let message = "only a compute engine can follow `.indirect()`, and only on the chip".to_owned();
        ("wrong-memory", message, "In a transfer, use `ap(…, vector_offset=)`.")
    })?;
    let group = form.index_group();
    let has_enough = u64::from(view.width()) <= u64::from(group) * u64::from(indices.width());
    require(
        indices.partitions() == view.partitions() && view.partitions().is_multiple_of(group) && has_enough,
        || {
            let message = format!(
                "the indices {} do not give {} for each group of {group} partitions of the view {}",
                indices.shape(),
                view.width(),
                view.shape()
            );
            (
                "shape-mismatch",
                message,
                "Give whole groups, and say how many indices each has with `num_elem=`.",
            )
        },
    )
}

fn is_on_an_engine(operation: &Operation) -> bool {
    match operation.instruction().unit() {
        Unit::Engine(_) | Unit::VectorOrScalar => true,
        Unit::Dma | Unit::Host => false,
    }
}

/// Only a transfer `may_skip_partitions`, by a stride of several.
fn check_bounds(view: &View, may_skip_partitions: bool) -> Result<(), Broken> {
    let (site, pattern) = (view.site, view.pattern);
    let (elements, width) = (i64::from(site.elements), i64::from(site.width));
    let within = |first: i64, (lowest, highest), size| first + lowest >= 0 && first + highest < size;
    let mut is_inside = view.count() > 0 && elements > 0;
    is_inside &= view.selected.is_none_or(|selected| selected.len() == view.count() as usize);
    if let Some(used) = &pattern.footprint {
        // On the chip, each row of a view must also stay in its own partition, with a mask or without.
        let stays_in_partition =
            || view.corner() >= 0 && view.corner() % width + (used.free.1 - used.free.0) < width;
        is_inside = is_inside
            && within(view.offset, used.whole, elements)
            && (!site.is_on_chip() || stays_in_partition());
    }
    require(is_inside, || {
        let message = format!("the view {} leaves `{}` {}", view.shape(), site.name, tuple(&site.shape));
        ("out-of-bounds", message, "Check its offset and strides.")
    })?;
    let is_adjacent = view.partitions() == 1
        || pattern.strides[0] == width
        || (may_skip_partitions && pattern.strides[0] > 0 && pattern.strides[0] % width == 0);
    require(!site.is_on_chip() || is_adjacent || (pattern.strides[0] == 0 && !view.is_written), || {
        let message = format!("the partitions of this view of `{}` are not adjacent", site.name);
        ("bad-index", message, "The partition axis takes no step. Put the stride on the HBM side of a load.")
    })?;
    let is_stretched =
        pattern.shape.iter().zip(&pattern.strides).any(|(&size, &stride)| size > 1 && stride == 0);
    require(!view.is_written || !is_stretched || view.is_indirect, || {
        let message = format!("this writes many values to each element of `{}`", site.name);
        ("shape-mismatch", message, "A broadcast view can only be read.")
    })
}

fn check_partitions(View { site, .. }: &View) -> Result<(), Broken> {
    require(!site.is_on_chip() || site.shape[0] <= PARTITIONS, || {
        let (name, shape, partitions) = (&site.name, tuple(&site.shape), grouped(site.shape[0]));
        let hint =
            "The first axis is the partition axis. Loop over chunks of 128, or reshape to (128, n) in HBM.";
        (
            "partition-limit",
            format!("`{name}` {shape} has {partitions} partitions; the limit is {PARTITIONS}"),
            hint,
        )
    })
}

fn check_memories(operation: &Operation, operands: Operands) -> Result<(), Broken> {
    let row = operation.row();
    let find = |memory| operands.all().find(|view| view.site.memory == memory);
    match row.reach {
        Reach::Anywhere => return Ok(()),
        Reach::OnChipOrToHbm if operands.results[0].site.memory == Hbm => return Ok(()),
        Reach::HbmOrSbuf => {
            return find(Psum).map_or(Ok(()), |view| wrong_memory(view, "DMA cannot reach PSUM", COPY_FIRST));
        }
        Reach::OnChip | Reach::OnChipOrToHbm => {}
    }
    if let Some(view) = find(Hbm) {
        let hint =
            if view.is_written { "Write it with `nl.store`." } else { "Load it first, with `nl.load`." };
        return wrong_memory(view, "the engines compute only on the chip", hint);
    }
    let Unit::Engine(engine) = operation.instruction().unit() else { return Ok(()) };
    require(row.engines.contains(&engine), || {
        let message = format!("`{}` on the {} engine is not supported", row.name, engine.name());
        ("unsupported", message, "Leave `engine=` out.")
    })?;
    if engine == Engine::Tensor {
        if let Some(source) = operands.sources.iter().find(|view| view.site.memory != Sbuf) {
            return wrong_memory(source, "the Tensor engine reads only SBUF", COPY_FIRST);
        } else if let Some(result) = operands.results.iter().find(|view| view.site.memory != Psum) {
            return wrong_memory(
                result,
                "the Tensor engine writes only PSUM",
                "Make it with `buffer=nl.psum`.",
            );
        }
    }
    let out_of_reach = find(Psum).filter(|_| engine == Engine::GpSimd);
    out_of_reach.map_or(Ok(()), |view| wrong_memory(view, "GpSimd cannot reach PSUM", "Leave `engine=` out."))
}

fn check_shapes(operation: &Operation, operands: Operands) -> Result<(), Broken> {
    let Operands { results, sources, total } = operands;
    let fits = operation.instruction().fits(operands)?
        && total.is_none_or(|total| total.size() == (results[0].partitions(), 1));
    // An engine cannot give one partition's data to several, as a stride of 0 would ask.
    let is_in_lanes = |view: &View| view.partitions() == 1 || view.pattern.strides[0] != 0;
    let is_maskable = operation.row().has.masks || operands.all().all(|view| view.selected.is_none());
    require(
        fits && is_maskable
            && (!is_on_an_engine(operation)
                || operation.row().reach == Reach::Anywhere
                || sources.iter().all(is_in_lanes)),
        || {
            let [results, sources] =
                [results, sources].map(|views| Vec::from_iter(views.iter().map(View::shape)).join(" and "));
            let message = format!("`{}` cannot make {results} from {sources}", operation.row().name);
            (
                "shape-mismatch",
                message,
                "The target and the sources must match in partitions and in elements.",
            )
        },
    )
}

/// Checks that a compute engine's addressing can reach each operand in one instruction.
fn check_patterns(operation: &Operation, views: &[View]) -> Result<(), Broken> {
    if !is_on_an_engine(operation) {
        return Ok(());
    }
    for view in views.iter().filter(|view| view.site.is_on_chip()) {
        let axes = view.pattern.free.axis_count();
        require(axes <= MAX_FREE_AXES, || {
            let name = &view.site.name;
            let message =
                format!("this view of `{name}` has {axes} strided free axes; the limit is {MAX_FREE_AXES}");
            ("size-limit", message, "Loop over one of them.")
        })?;
    }
    Ok(())
}
