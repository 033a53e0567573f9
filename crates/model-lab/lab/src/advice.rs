//! What would make an operation faster on a chip.

use cyclelab_graph::{Bound, Family, Operation, Outline};
use cyclelab_roofline::{Chip, DType, LAUNCH_SECONDS, Unit};

/// A sentence on what would make an operation faster on `chip`, or on why its cost is not known.
pub fn advise(operation: &Operation, chip: &Chip) -> String {
    let Some(cost) = operation.cost else { return operation.why_uncosted().unwrap_or_default().to_owned() };
    let remedy = match (operation.family, cost.bound(chip), cost.dtype) {
        _ if operation.main_op() == "MatMulNBits" => {
            "Its weights are quantised already. Use each more often, with a larger batch, or make the layer smaller."
        }
        (_, Bound::Compute, DType::Int8) => {
            "It is in int8 already, so only less work helps: prune its channels."
        }
        (_, Bound::Compute, _) => {
            "Do fewer or cheaper multiplications: prune its channels, or quantise it for the chip's faster units."
        }
        (Family::Product, Bound::Memory, DType::Int8) => "Use each weight more often, with a larger batch.",
        (Family::Product, Bound::Memory, _) => {
            "Use each weight more often, with a larger batch, or quantise to move a quarter of the bytes."
        }
        _ if operation.main_op() == "BatchNormalization" => {
            "Fold it into the convolution before it, and it costs nothing."
        }
        (Family::Lookup, ..) => "Quantise the table, or look up fewer rows.",
        (Family::Movement, ..) => {
            "It only moves data. Choose a layout that does not need it, or fold it into the next product."
        }
        (Family::Conversion, ..) => {
            "Keep values in one type from layer to layer, or fuse the conversion into its neighbour."
        }
        _ => "Fuse it with its neighbours, so that its input is never written out and read back.",
    };
    remedy.to_owned()
}

/// A warning, if launching each operation would cost more than the modelled time of all their work.
pub fn launch_note(outline: &Outline, chip: &Chip) -> Option<String> {
    let seconds = outline.modelled_seconds(chip);
    let launches = LAUNCH_SECONDS * seconds.iter().filter(|&&seconds| seconds > 0.0).count() as f64;
    let [each, all] = [LAUNCH_SECONDS, launches].map(|seconds| Unit::Seconds.text(seconds));
    (launches > seconds.iter().sum()).then(|| format!("On a GPU, launches of about {each} each would add {all}, so fusing or a larger batch comes first."))
}
