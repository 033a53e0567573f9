//! The picture of where an access's lanes fall: on lines of global memory, or on the banks of shared memory.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Lane, LaneMap};

use crate::execute::{LINE_BYTES, RecordedAccess, Route, element, lanes_of};
use crate::kernel::Instruction;
use crate::memory::SECTOR_BYTES;

/// A sentence that says what an access costs, and why.
pub(super) fn caption(access: &RecordedAccess, instruction: &Instruction) -> String {
    let (pattern, bytes) = (access.pattern, instruction.bytes());
    let start = format!("{} of {} each", count(access.lanes.mask.count_ones(), "lane"), count(bytes, "byte"));
    let (wavefronts, conflicts) =
        (count(pattern.wavefronts, "wavefront"), pattern.wavefronts - pattern.ideal_wavefronts);
    match pattern.route {
        Route::Global if pattern.sectors == pattern.needed_sectors => {
            format!("{start}: {} of 32 bytes, and none to spare.", count(pattern.sectors, "sector"))
        }
        Route::Global => format!(
            "{start}: {} of 32 bytes, where {} would hold them.",
            count(pattern.sectors, "sector"),
            pattern.needed_sectors
        ),
        Route::Shared if conflicts == 0 => format!("{start}: {wavefronts}, with no bank conflict."),
        Route::Shared => format!(
            "{start}: {wavefronts}, of which {conflicts} come from conflicts. A bank serves one row at a time."
        ),
        Route::Constant => {
            format!("{start}: {wavefronts}, as the constant cache gives one address at a time.")
        }
        Route::Local => format!("{start}: {wavefronts}, in each thread's own copy of the array."),
    }
}

/// `name` is what the kernel calls the memory.
pub(super) fn lane_map(access: &RecordedAccess, instruction: &Instruction, name: &str) -> LaneMap {
    let (lanes, is_shared) = (&access.lanes, access.pattern.route == Route::Shared);
    let mut rows = Vec::from_iter(lanes_of(lanes.mask).map(|lane| lanes.offsets[lane] / LINE_BYTES));
    rows.sort_unstable();
    rows.dedup();
    let lane = |number: usize| {
        let offset = lanes.offsets[number];
        Lane {
            number: number as u8,
            row: rows.partition_point(|&row| row < offset / LINE_BYTES) as u32,
            column: offset % LINE_BYTES / 4,
            width: instruction.bytes().div_ceil(4),
            label: element(name, instruction, offset),
        }
    };
    LaneMap {
        caption: caption(access, instruction),
        across: if is_shared { "Bank" } else { "Word of a 128-byte line, in sectors of eight" }.to_owned(),
        down: format!("Byte of {name}"),
        columns: LINE_BYTES / 4,
        cells_per_group: if is_shared { 1 } else { SECTOR_BYTES / 4 },
        rows: rows.iter().map(|&row| grouped(row * LINE_BYTES)).collect(),
        lanes: lanes_of(lanes.mask).map(lane).collect(),
    }
}
