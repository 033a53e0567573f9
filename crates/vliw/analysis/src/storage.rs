//! How a run used its storage: what lay where in scratch, and how each part of memory was loaded and stored.

use cyclelab_source::words::count;
use cyclelab_trace::{Block, Chart, Item, TensorUse};

use crate::replay::Run;

const WORD_BYTES: u64 = 4;

/// A block for each write to the first core's scratch, which lasts until the last read of any of its words.
pub(crate) fn scratch_chart(run: &Run) -> Chart {
    let names = run.program().names.all();
    let size = run.config().scratch_words;
    // Item 0 stands for the words that have no name.
    let mut item_of = vec![0; size as usize];
    for (item, name) in (1..).zip(names) {
        item_of[name.start.min(size) as usize..name.end().min(size) as usize].fill(item);
    }
    let mut blocks = Vec::<Block>::new();
    let mut block_of = vec![None::<usize>; size as usize];
    run.replay(|effects| {
        for location in effects.all_reads() {
            if let Some(&Some(block)) = block_of.get(location as usize) {
                blocks[block].time.end = effects.cycle + 1;
            }
        }
        for operation in &effects.operations {
            let mut written = effects.writes(operation).filter(|&location| location < size);
            let Some(first) = written.next() else { continue };
            let extent = first..written.fold(first, u32::max) + 1;
            block_of[extent.start as usize..extent.end as usize].fill(Some(blocks.len()));
            let time = effects.cycle..effects.cycle + 1;
            blocks.push(Block { time, extent, item: item_of[first as usize], span: operation.span });
        }
    });
    let names = std::iter::once("unnamed").chain(names.iter().map(|name| name.name.as_str()));
    let items = names.map(|name| Item { name: name.to_owned(), place: None }).collect();
    Chart::of_memory(format!("scratch, of {}", count(size, "word")), "word", items, blocks)
}

/// The loads and stores of each named part of memory.
pub(crate) fn memory_use(run: &Run) -> Vec<TensorUse> {
    let mut uses = Vec::from_iter(run.layout.iter().map(|area| TensorUse {
        name: area.name.clone(),
        description: format!("{} in memory", count(area.words, "word")),
        bytes: WORD_BYTES * u64::from(area.words),
        ..TensorUse::default()
    }));
    run.replay(|effects| {
        for operation in &effects.operations {
            let Some(access) = operation.slot.memory() else { continue };
            let Some(pointer) = effects.lanes(operation)[0].reads().first() else { continue };
            let Some(area) = run.layout.iter().position(|area| area.addresses().contains(&pointer.value))
            else {
                continue;
            };
            let bytes = WORD_BYTES * u64::from(access.words);
            uses[area].moved_bytes += bytes;
            uses[area].loaded_bytes += if access.is_store { 0 } else { bytes };
            uses[area].spans.push(operation.span);
        }
    });
    uses
}
