//! The model's times beside those measured on real chips, which it was fitted to.

use anyhow::{Context, Result};

use crate::tile::Kernel;

struct Row {
    task: &'static str,
    kernel: &'static str,
    /// `NAME=VALUE`, between spaces.
    knobs: &'static str,
    /// The range of the hardware's times, in microseconds.
    hardware: (f64, f64),
}

const fn row(task: &'static str, kernel: &'static str, knobs: &'static str, hardware: (f64, f64)) -> Row {
    Row { task, kernel, knobs, hardware }
}

/// The course's reference convolution is not published, so its times are inferred from the course's limits.
const ROWS: [Row; 23] = [
    row("vector-add", "tiled", "n=25600 ROW_CHUNK=1", (27_404.0, 33_554.0)),
    row("vector-add", "tiled", "n=25600 ROW_CHUNK=128", (144.0, 206.0)),
    row("vector-add", "streamed", "n=25600 FREE_DIM=2", (52.0, 53.0)),
    row("vector-add", "streamed", "n=25600 FREE_DIM=200", (19.0, 19.0)),
    row("vector-add", "streamed", "FREE_DIM=1000", (28.0, 30.0)),
    row("vector-add", "streamed", "FREE_DIM=2000", (33.0, 36.0)),
    row("matmul", "one-tile", "dtype=bf16 m=4096 k=8192 n=8192", (21_000.0, 21_000.0)),
    row("conv2d", "resident", "dtype=fp32", (2833.0, 2967.0)),
    row("conv2d", "wide", "dtype=fp32", (2833.0, 2967.0)),
    row("conv2d", "resident", "dtype=fp16", (767.0, 867.0)),
    row("conv2d", "wide", "dtype=fp16", (767.0, 867.0)),
    row("vector-add", "tiled", "chip=trn2 dma=dynamic n=25600 ROW_CHUNK=1", (37_318.0, 37_318.0)),
    row("vector-add", "tiled", "chip=trn2 dma=dynamic n=25600 ROW_CHUNK=128", (378.0, 378.0)),
    row("vector-add", "streamed", "chip=trn2 dma=dynamic n=25600 FREE_DIM=2", (186.0, 186.0)),
    row("vector-add", "streamed", "chip=trn2 dma=dynamic n=25600 FREE_DIM=200", (15.0, 15.0)),
    row("vector-add", "streamed", "chip=trn2 FREE_DIM=1000", (26.0, 26.4)),
    row("vector-add", "streamed", "chip=trn2 FREE_DIM=2000", (28.0, 28.9)),
    row("transpose", "starter", "chip=trn2", (46.9, 46.9)),
    row("transpose", "starter", "chip=trn2 dma=dynamic", (86.0, 86.0)),
    row("conv2d", "resident", "chip=trn2 dtype=fp32", (3830.0, 3830.0)),
    row("conv2d", "wide", "chip=trn2 dtype=fp32", (3830.0, 3830.0)),
    row("conv2d", "resident", "chip=trn2 dtype=fp16", (835.0, 835.0)),
    row("conv2d", "wide", "chip=trn2 dtype=fp16", (835.0, 835.0)),
];

impl Row {
    fn modelled(&self) -> Result<f64> {
        let knobs: Vec<_> = self.knobs.split(' ').filter_map(|knob| knob.split_once('=')).collect();
        let verdict = Kernel::record(self.task, self.kernel, &knobs)?.verdict()?;
        Ok(verdict.modelled.context("it has no time")?.nanoseconds / 1000.0)
    }

    /// From the nearer end of the hardware's range, as a share of that.
    fn error(&self, modelled: f64) -> f64 {
        modelled / modelled.clamp(self.hardware.0, self.hardware.1) - 1.0
    }
}

fn table(times: &[f64]) -> String {
    let line = |(row, &time): (&Row, &f64)| {
        let Row { task, kernel, knobs, hardware: (least, most) } = row;
        let hardware = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let error = (100.0 * row.error(time)).round() as i32;
        format!("| {task} | {kernel} | `{knobs}` | {hardware} | {time:.1} | {error:+}% |\n")
            .replace("+0%", "0%")
    };
    let head =
        "| task | kernel | settings | hardware, µs | modelled, µs | error |\n|---|---|---|--:|--:|--:|\n";
    ROWS.iter().zip(times).map(line).fold(head.to_owned(), |table, line| table + &line)
}

pub fn print() -> Result<()> {
    print!("\n{}", table(&ROWS.iter().map(Row::modelled).collect::<Result<Vec<_>>>()?));
    Ok(())
}

#[test]
fn the_model_is_near_the_hardware_ranks_as_it_does_and_is_as_the_manual_says() {
    let times = ROWS.each_ref().map(|row| row.modelled().unwrap());
    for (row, &time) in ROWS.iter().zip(&times) {
        assert!(row.error(time).abs() < 0.15, "{} {}: {time}", row.kernel, row.knobs);
        for (other, &other_time) in ROWS.iter().zip(&times).filter(|(other, _)| other.task == row.task) {
            let is_same_chip = row.knobs.contains("trn2") == other.knobs.contains("trn2");
            assert!(
                !is_same_chip || row.hardware.1 >= other.hardware.0 || time < other_time,
                "{} and {}",
                row.knobs,
                other.knobs
            );
        }
    }
    assert!(
        include_str!("../../../docs/neuroncore.md").contains(&table(&times)),
        "the manual should have\n{}",
        table(&times)
    );
}
