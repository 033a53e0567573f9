//! The machine's rules for single operations, and for what a kernel may write and must write.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;

use super::Memory::{Hbm, Psum, Sbuf};
use super::instructions::{Operands, Reach, Unit};
use super::rule::{Broken, COPY_FIRST, error_at, require_generation, wrong_memory};
use super::{Form, Operation, Output, Package, Program, Role, Site, View, tuple};
use crate::chip::{MAX_CORES, MAX_FREE_AXES};
use crate::{Chip, Engine, PARTITIONS};

impl Program {
    pub(super) fn validate(&self) -> Result<(), Box<Diagnostic>> {
        let (direct, input_count) = (self.first_direct_site(), self.inputs().count());
        for tensor in self.tensor_ids() {
            let site = self.site(tensor);
            check_site(site, (tensor as usize) < input_count, direct)
                .map_err(|it| self.error_at_site(site, it))?;
        }
        let mut views = Vec::new();
        for op in self.op_ids() {
            views.clear();
            views.extend(self.views(op));
            self.check_op(self.form(op), &views, direct.is_some()).map_err(|broken| {
                // A tile that is too tall is best mended where it is declared.
                let is_tall = |view: &&View| broken.0 == "partition-limit" && check_partitions(view).is_err();
                match views.iter().find(is_tall) {
                    Some(tall) => self.error_at_site(tall.site, broken),
                    None => error_at(broken, self.places(op)),
                }
            })?;
        }
        for view in self.outputs.iter().map(|output| self.output_view(output)) {
            check_bounds(&view, false).map_err(|broken| self.error_at_site(view.site, broken))?;
        }
        Ok(())
    }

    fn error_at_site(&self, site: &Site, broken: Broken) -> Box<Diagnostic> {
        error_at(broken, self.site_places(site))
    }

    /// A tile that the kernel has placed, if that keeps the compiler from placing others. Today's can mix the two.
    pub(crate) fn first_direct_site(&self) -> Option<&Site> {
        self.sites.iter().find(|site| site.address.is_some()).filter(|_| self.package == Package::Old)
    }

    /// Checks one op, whose operands are `views`. `is_direct` says that the kernel places all of its tiles itself.
    fn check_op(&self, form: &Form, views: &[View], is_direct: bool) -> Result<(), Broken> {
        let (operation, operands, unit) =
            (&form.operation, form.operands_among(views), form.operation.unit());
        check_reach(form, unit, views)?;
        let may_skip_partitions = self.package == Package::Current && !unit.is_engine();
        views.iter().try_for_each(|view| check_bounds(view, may_skip_partitions))?;
        check_memories(operation, unit, operands)?;
        check_shapes(operation, unit, operands)?;
        views.iter().try_for_each(check_partitions)?;
        if unit.is_engine() {
            views.iter().try_for_each(check_free_axes)?;
        }
        operation.instruction().check_types(operands)?;

        let are_read_only = self.package == Package::Old && !self.outputs.is_empty();
        if are_read_only
            && let Some(input) =
                views[..form.written].iter().find(|it| it.site.role == Role::Input && !it.site.is_mutable)
        {
            let message = format!("this writes to `{}`, which is an argument of the kernel", input.site.name);
            let hint = "Make a tensor with `buffer=nl.shared_hbm`, and return that. Or annotate the argument as `mutable_tensor`.";
            return Err(("read-only-input", message, hint));
        } else if is_direct
            && matches!(operation, Operation::Transpose(_))
            && unit == Unit::Engine(Engine::Tensor)
        {
            let message = "a kernel with direct allocation cannot transpose on the Tensor engine".to_owned();
            let hint = "Use `engine=nisa.vector_engine`, or multiply by an identity matrix.";
            return Err(("direct-allocation", message, hint));
        }
        Ok(())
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
                .and_then(|()| form.operation.instruction().check_on(chip, form.operands_among(&views)))
                .map_err(|broken| error_at(broken, self.places(op)))?;
        }
        Ok(())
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
            let may_be_unwritten = self.package == Package::Current && self.outputs.len() > 1;
            if view.site.memory != Hbm || !(self.is_written(view.tensor) || may_be_unwritten) {
                let message = format!("nothing is stored to `{}`, which the kernel returns", view.site.name);
                let hint = "Does a loop run 0 times, because `n // size` rounds down?";
                return Err(self.error_at_site(view.site, ("output-unwritten", message, hint)));
            }
        }
        Ok(())
    }
}

/// Checks where a tensor lies. It `is_leading` if only arguments come before it, and `direct` is a tile whose
/// placing keeps the compiler from placing others.
fn check_site(site: &Site, is_leading: bool, direct: Option<&Site>) -> Result<(), Broken> {
    let (name, is_on_chip, is_placed) = (&site.name, site.is_on_chip(), site.address.is_some());
    let suits_role = match site.role {
        Role::Input => !is_on_chip && is_leading,
        Role::Zeroed => site.memory == Psum && !is_placed,
        Role::Constant => !is_on_chip && site.values.len() == site.elements as usize,
        Role::Accumulator => site.memory == Sbuf && site.width == 1,
        Role::Declared | Role::Result => true,
    };
    let is_sound = suits_role
        && usize::from(site.core) < MAX_CORES
        && (site.first_partition == 0 || is_placed && site.shape.first() > Some(&site.first_partition))
        && if is_on_chip { !site.shape.is_empty() } else { !is_placed };
    let is_automatic = site.is_automatic() && !matches!(site.role, Role::Result | Role::Accumulator);
    if !is_sound {
        let message = format!("`{name}` cannot lie where it does");
        return Err(("malformed-program", message, "See the format in the manual."));
    } else if is_automatic && let Some(direct) = direct {
        let message = format!("`{name}` is allocated automatically, but `{}` directly", direct.name);
        let hint = "A kernel must declare all of its tiles with `mod_alloc`, or none.";
        return Err(("direct-allocation", message, hint));
    }
    Ok(())
}

fn check_generation(form: &Form, chip: &Chip) -> Result<(), Broken> {
    let row = form.operation.row();
    require_generation(chip, row.since, format_args!("`{}`", row.name))?;
    require_generation(chip, 2 + form.core, "running on two cores")?;
    if form.indexed().any(|(_, index)| index.is_shared) {
        require_generation(chip, 4, "`.indirect()`")?;
    }
    Ok(())
}

/// Checks that a compute engine uses only its own core's tiles, and that each element has its index.
fn check_reach(form: &Form, unit: Unit, views: &[View]) -> Result<(), Broken> {
    let is_own = |view: &View| !view.site.is_on_chip() || view.site.core == form.core;
    let is_received = |view: &View| !view.is_written && unit == Unit::Dma;
    if let Some(view) = views.iter().find(|view| !is_own(view) && !is_received(view)) {
        return wrong_memory(view, "it belongs to the other core", "Exchange tiles with `nisa.sendrecv`.");
    }
    for ((at, index), indices) in form.indexed().zip(form.index_tiles(views)) {
        if indices.site.memory != Sbuf {
            return wrong_memory(indices, "indices must be in SBUF", "Load them first.");
        }
        if index.is_shared {
            check_shared_indices(form, &views[at], indices)?;
        } else if indices.count() != views[at].count() || views[at].count() != views[0].count() {
            let message =
                format!("the indices {} do not fit the view {}", indices.shape(), views[at].shape());
            return Err(("shape-mismatch", message, "Give one index for each partition, or one for all."));
        }
    }
    Ok(())
}

fn check_shared_indices(form: &Form, view: &View, indices: &View) -> Result<(), Broken> {
    let is_plain = form.mask.is_empty() && form.indexed().all(|(_, index)| index.is_shared && !index.skips);
    if !is_plain || !form.operation.unit().is_engine() || !view.site.is_on_chip() {
        let message = "only a compute engine can follow `.indirect()`, and only on the chip".to_owned();
        return Err(("wrong-memory", message, "In a transfer, use `ap(…, vector_offset=)`."));
    }
    let group = form.index_group();
    let has_enough = u64::from(view.width()) <= u64::from(group) * u64::from(indices.width());
    if indices.partitions() == view.partitions() && view.partitions().is_multiple_of(group) && has_enough {
        return Ok(());
    }
    let (listed, width, shape) = (indices.shape(), view.width(), view.shape());
    let message = format!(
        "the indices {listed} do not give {width} for each group of {group} partitions of the view {shape}"
    );
    Err(("shape-mismatch", message, "Give whole groups, and say how many indices each has with `num_elem=`."))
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
    if !is_inside {
        let message = format!("the view {} leaves `{}` {}", view.shape(), site.name, tuple(&site.shape));
        return Err(("out-of-bounds", message, "Check its offset and strides."));
    }
    let pitch = pattern.pitch();
    let is_adjacent =
        view.partitions() == 1 || pitch == width || (may_skip_partitions && pitch > 0 && pitch % width == 0);
    if site.is_on_chip() && !is_adjacent && (pitch != 0 || view.is_written) {
        let message = format!("the partitions of this view of `{}` are not adjacent", site.name);
        let hint = "The partition axis takes no step. Put the stride on the HBM side of a load.";
        return Err(("bad-index", message, hint));
    } else if view.is_written && !view.is_indirect && pattern.is_stretched() {
        let message = format!("this writes many values to each element of `{}`", site.name);
        return Err(("shape-mismatch", message, "A broadcast view can only be read."));
    }
    Ok(())
}

fn check_partitions(View { site, .. }: &View) -> Result<(), Broken> {
    if !site.is_on_chip() || site.shape[0] <= PARTITIONS {
        return Ok(());
    }
    let (name, shape, partitions) = (&site.name, tuple(&site.shape), grouped(site.shape[0]));
    let message = format!("`{name}` {shape} has {partitions} partitions; the limit is {PARTITIONS}");
    let hint =
        "The first axis is the partition axis. Loop over chunks of 128, or reshape to (128, n) in HBM.";
    Err(("partition-limit", message, hint))
}

fn check_memories(operation: &Operation, unit: Unit, operands: Operands) -> Result<(), Broken> {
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
    let Unit::Engine(engine) = unit else { return Ok(()) };
    if !row.engines.contains(&engine) {
        let message = format!("`{}` on the {} engine is not supported", row.name, engine.name());
        return Err(("unsupported", message, "Leave `engine=` out."));
    }
    if engine == Engine::Tensor {
        if let Some(source) = operands.sources.iter().find(|view| view.site.memory != Sbuf) {
            return wrong_memory(source, "the Tensor engine reads only SBUF", COPY_FIRST);
        } else if let Some(result) = operands.results.iter().find(|view| view.site.memory != Psum) {
            let hint = "Make it with `buffer=nl.psum`.";
            return wrong_memory(result, "the Tensor engine writes only PSUM", hint);
        }
    }
    let out_of_reach = find(Psum).filter(|_| engine == Engine::GpSimd);
    out_of_reach.map_or(Ok(()), |view| wrong_memory(view, "GpSimd cannot reach PSUM", "Leave `engine=` out."))
}

fn check_shapes(operation: &Operation, unit: Unit, operands: Operands) -> Result<(), Broken> {
    let Operands { results, sources, total } = operands;
    let fits = operation.instruction().fits(operands)?
        && total.is_none_or(|total| total.size() == (results[0].partitions(), 1));
    // An engine cannot give one partition's data to several, as a stride of 0 would ask.
    let is_in_lanes = |view: &View| view.partitions() == 1 || view.pattern.strides[0] != 0;
    let is_maskable = operation.row().has.masks || operands.all().all(|view| view.selected.is_none());
    let needs_lanes = unit.is_engine() && operation.row().reach != Reach::Anywhere;
    if fits && is_maskable && (!needs_lanes || sources.iter().all(is_in_lanes)) {
        return Ok(());
    }
    let [results, sources] =
        [results, sources].map(|views| Vec::from_iter(views.iter().map(View::shape)).join(" and "));
    let message = format!("`{}` cannot make {results} from {sources}", operation.row().name);
    Err(("shape-mismatch", message, "The target and the sources must match in partitions and in elements."))
}

/// Checks that a compute engine's addressing can reach an operand in one instruction.
fn check_free_axes(View { site, pattern, .. }: &View) -> Result<(), Broken> {
    let (name, axes) = (&site.name, pattern.free.axis_count());
    if !site.is_on_chip() || axes <= MAX_FREE_AXES {
        return Ok(());
    }
    let message = format!("this view of `{name}` has {axes} strided free axes; the limit is {MAX_FREE_AXES}");
    Err(("size-limit", message, "Loop over one of them."))
}
