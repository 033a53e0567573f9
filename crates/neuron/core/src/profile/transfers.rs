//! A run's transfers, by the tensor that they move and by the DMA engine that moves it.

use cyclelab_trace::{Axis, Block, Chart, Item, TensorUse};

use super::occupancy::Variables;
use super::timeline::Timeline;
use crate::chip::DMA_ENGINES;
use crate::program::{Program, tuple};
use crate::schedule::{Queue, Schedule, Share};

/// Each tensor in HBM, and each tile that is spilled.
pub(super) fn by_tensor(program: &Program, schedule: &Schedule, timeline: &Timeline) -> Vec<TensorUse> {
    let variables = Variables::new(program);
    let mut uses = Vec::from_iter(variables.sites.iter().map(|site| TensorUse {
        name: site.name.clone(),
        description: format!("{} {} in {}", tuple(&site.shape), site.dtype.name(), site.memory.name()),
        bytes: site.bytes(),
        ..TensorUse::default()
    }));
    for (id, step) in (0..).zip(&schedule.steps).filter(|(_, step)| step.is_transfer()) {
        let mut add = |tensor, bytes, is_loaded| {
            let used = &mut uses[variables.of_tensor(program, tensor)];
            used.moved_bytes += bytes;
            used.loaded_bytes += if is_loaded { bytes } else { 0 };
            used.spills += u32::from(step.cost.queue == Queue::Saves);
            used.spans.extend(timeline.span_of(id));
        };
        if let Some(tile) = schedule.spilled(step) {
            add(tile.tensor, step.cost.bytes(), step.cost.queue == Queue::Reloads);
        } else {
            let in_hbm = program.views(step.op).filter(|view| !view.site.is_on_chip());
            in_hbm.for_each(|view| add(view.tensor, view.bytes(), view.is_read));
        }
    }
    for used in &mut uses {
        used.spans.sort_unstable();
        used.spans.dedup();
    }
    let all = uses.into_iter().zip(variables.sites);
    all.filter(|(used, site)| !site.is_on_chip() || used.moved_bytes > 0).map(|(used, _)| used).collect()
}

/// A row for each DMA engine. The items are the trace's regions, so a tensor has one colour in both.
pub(super) fn by_engine(schedule: &Schedule, timeline: &Timeline) -> Chart {
    let map = &timeline.trace.source_map;
    let block = |Share { step, engine, time }: Share| {
        let span = timeline.span_of(step)?;
        let region = map.get(timeline.trace.span(span).origin).and_then(|origin| origin.region);
        let item = region.map_or(map.regions.len() as u32, u32::from);
        Some(Block { time: timeline.tick_range(&time), extent: engine as u32..engine as u32 + 1, item, span })
    };
    let rows = (0..schedule.cores * DMA_ENGINES).map(|engine| format!("engine {engine}"));
    let names = map.regions.iter().map(String::as_str).chain(["another transfer"]);
    Chart {
        title: "DMA engines, each with 8 partitions".to_owned(),
        axis: Axis::Rows(rows.collect()),
        items: names.map(|name| Item { name: name.to_owned(), place: None }).collect(),
        blocks: schedule.transfer_shares().into_iter().filter_map(block).collect(),
    }
}
