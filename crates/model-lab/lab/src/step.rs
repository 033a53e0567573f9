//! The steps of a pipeline, and how the command line and a recipe spell them.

use std::fmt;
use std::str::FromStr;

use cyclelab_source::words::{closest, excerpt};
use serde::{Deserialize, Serialize};

/// One step of a pipeline: a change to a model, with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Folds each batch norm into the convolution before it, and fuses that with its ReLU.
    FuseConvBnRelu,
    /// Replaces each ReLU with a GELU.
    ReluToGelu,
    /// Computes ahead of time what does not depend on the inputs.
    FoldConstants,
    /// Drops the nodes and weights that no output depends on.
    RemoveDeadNodes,
    /// Gives each layer 8-bit weights and inputs.
    QuantizeInt8 {
        /// How the range of each layer's input is chosen.
        calibration: Calibration,
        /// Whether each output channel has a scale of its own, in place of one for the layer.
        is_per_channel: bool,
    },
    /// Removes the channels whose weights are smallest.
    PruneChannels {
        /// The share of each group of channels to remove, from 0 to below 1.
        share: f64,
        /// Whether the layers that lose inputs are then refitted by least squares.
        refits: bool,
    },
    /// Runs a person's own pass.
    Python {
        /// The name of the pass's file.
        name: String,
        /// The pass's Python.
        source: String,
    },
}

/// How the range of a layer's inputs is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Calibration {
    /// The range runs from the least value that the samples give to the greatest.
    MinMax,
    /// Values past this percentile, at either end, are clipped.
    Percentile(f64),
}

impl Calibration {
    /// The percentile that is used if none is given.
    pub const USUAL_PERCENTILE: f64 = 99.99;

    /// Reads a percentile from 90 to 100, as a person types it.
    pub fn percentile(typed: &str) -> Result<Self, String> {
        percentage(typed, 90.0, "a percentile").map(Self::Percentile)
    }
}

fn number(typed: &str) -> Option<f64> {
    typed.trim().replace(',', ".").parse().ok()
}

/// Reads a number from `least` to 100, with or without a `%`. The error says that it is not `what`.
fn percentage(typed: &str, least: f64, what: &str) -> Result<f64, String> {
    let percent = number(typed.trim().trim_end_matches('%')).filter(|it| (least..=100.0).contains(it));
    percent.ok_or_else(|| format!("`{}` is not {what} from {least} to 100", excerpt(typed)))
}

impl Step {
    /// Every step but a person's own, each with its default settings.
    pub const BUILT_IN: [Self; 6] = [
        Self::FuseConvBnRelu,
        Self::ReluToGelu,
        Self::FoldConstants,
        Self::RemoveDeadNodes,
        Self::QuantizeInt8 { calibration: Calibration::MinMax, is_per_channel: true },
        Self::PruneChannels { share: 0.3, refits: true },
    ];

    /// The step's name on the command line, or the name of a Python pass's file.
    pub fn name(&self) -> &str {
        match self {
            Self::FuseConvBnRelu => "fuse-conv-bn-relu",
            Self::ReluToGelu => "relu-to-gelu",
            Self::FoldConstants => "fold-constants",
            Self::RemoveDeadNodes => "remove-dead-nodes",
            Self::QuantizeInt8 { .. } => "quantize-int8",
            Self::PruneChannels { .. } => "prune-channels",
            Self::Python { name, .. } => name,
        }
    }

    /// The step's heading on the page.
    pub fn title(&self) -> &str {
        match self {
            Self::FuseConvBnRelu => "Fuse Conv, batch norm and ReLU",
            Self::ReluToGelu => "Replace ReLU with GELU",
            Self::FoldConstants => "Fold constants",
            Self::RemoveDeadNodes => "Remove dead nodes",
            Self::QuantizeInt8 { .. } => "Quantise to int8",
            Self::PruneChannels { .. } => "Prune channels",
            Self::Python { .. } => "Your own pass, in Python",
        }
    }

    /// Reads the share of channels to prune, written as `0.3` or `30%`.
    pub fn parse_share(typed: &str) -> Result<f64, String> {
        let percent = typed.trim().strip_suffix('%');
        let share = percent.map_or(number(typed), |percent| number(percent).map(|it| it / 100.0));
        share.filter(|share| (0.0..1.0).contains(share)).ok_or_else(|| {
            let typed = excerpt(typed);
            format!("`{typed}` is not a share to prune: give one from 0 to below 1, such as 0.3 or 30%")
        })
    }

    /// Reads a field that asks for a percentage. It takes `30`, `30%`, or `0.3` as the command line does.
    pub fn parse_percent(typed: &str) -> Result<f64, String> {
        let is_bare_percent = number(typed).is_some_and(|number| number >= 1.0);
        let share = if is_bare_percent { format!("{typed}%") } else { typed.to_owned() };
        Self::parse_share(&share).map_err(|_| {
            format!("`{}` is not a share to prune: give one below 100%, such as 30% or 0.3", excerpt(typed))
        })
    }

    /// A share as [`Self::parse_percent`] reads it back. Below 1% that needs the sign.
    pub fn percent_text(share: f64) -> String {
        format!("{}{}", (100.0 * share) as f32, if share > 0.0 && share < 0.01 { "%" } else { "" })
    }

    /// Reads a gate: how many points of quality a step may cost, from 0 to 100.
    pub fn parse_gate(typed: &str) -> Result<f64, String> {
        percentage(typed, 0.0, "a number of points")
    }

    fn set(&mut self, option: &str) -> Result<(), String> {
        let unknown = |options: &str| Err(format!("there is no option `{}`; {options}", excerpt(option)));
        match (self, option.split_once('=').unwrap_or((option, ""))) {
            (Self::QuantizeInt8 { calibration, is_per_channel }, setting) => match setting {
                ("min-max" | "minmax", "") => *calibration = Calibration::MinMax,
                ("percentile", "") => *calibration = Calibration::Percentile(Calibration::USUAL_PERCENTILE),
                ("percentile", typed) => *calibration = Calibration::percentile(typed)?,
                ("per-channel" | "per-tensor", "") => *is_per_channel = option == "per-channel",
                _ => return unknown("it takes min-max or percentile[=P], and per-channel or per-tensor"),
            },
            (Self::PruneChannels { refits, .. }, ("no-refit", "")) => *refits = false,
            (Self::PruneChannels { share, .. }, _) => *share = Self::parse_share(option)?,
            _ => return unknown("this pass takes none"),
        }
        Ok(())
    }
}

impl FromStr for Step {
    type Err = String;

    /// A name, then perhaps `=` and options with commas between them.
    fn from_str(typed: &str) -> Result<Self, String> {
        let typed = typed.trim().to_lowercase().replace('_', "-").replace("quantise", "quantize");
        let (name, options) = typed.split_once('=').unwrap_or((&typed, ""));
        let steps = Self::BUILT_IN;
        let names = steps.each_ref().map(Self::name);
        let mut step = steps.iter().find(|step| step.name() == name.trim()).cloned().ok_or_else(|| {
            let guess =
                closest(name, names).map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
            let names = names.join(", ");
            format!("there is no pass `{}`; {guess}the passes are {names}, or a .py file", excerpt(name))
        })?;
        // In `0,3` the comma is a decimal point.
        let decimals = options.strip_prefix("0,").unwrap_or_default();
        if name.starts_with("prune") && decimals.starts_with(|c: char| c.is_ascii_digit()) {
            return typed.replacen("0,", "0.", 1).parse();
        }
        for option in options.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            step.set(option)?;
        }
        Ok(step)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        match self {
            Self::QuantizeInt8 { calibration, is_per_channel } => {
                match calibration {
                    Calibration::MinMax => f.write_str("=min-max")?,
                    Calibration::Percentile(percentile) => write!(f, "=percentile={percentile}")?,
                }
                f.write_str(if *is_per_channel { ",per-channel" } else { ",per-tensor" })
            }
            Self::PruneChannels { share, refits } => {
                write!(f, "={}{}", *share as f32, if *refits { "" } else { ",no-refit" })
            }
            _ => Ok(()),
        }
    }
}
