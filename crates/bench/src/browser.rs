//! What is measured in Chromium. `tests/bench/browser.js` drives the page and reports raw figures.

use std::path::Path;

use anyhow::{Context, Result};
use cyclelab_bench::{WORKLOADS, dense};
use cyclelab_vliw::Config;
use serde_json::Value;

use crate::table::{Target, row};

pub fn measure(native_seconds: [f64; 2], models: Option<&Path>) -> Result<()> {
    let entries = models.map(std::fs::read_dir).transpose()?.into_iter().flatten();
    let mut models = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    models.retain(|path| path.extension().is_some_and(|extension| extension == "onnx"));
    models.sort();
    let folder = tempfile::tempdir()?;
    let text = |bundles| cyclelab_vliw_asm::print(&dense(bundles), &Config::default());
    std::fs::write(folder.path().join("dense.vliw"), text(2000))?;
    std::fs::write(folder.path().join("long.vliw"), format!("for turn in 0..51 {{\n{}}}\n", text(1300)))?;
    let args = [folder.path().to_owned()].into_iter().chain(models.clone());
    let figures: Value = crate::node::run("browser.js", args)?;
    let figure =
        |key: &str| figures[key].as_f64().with_context(|| format!("the browser reported no `{key}`"));

    for (name, native) in WORKLOADS.into_iter().zip(native_seconds) {
        let title = format!("Simulate {name}, Chromium over native");
        row(&title, figure(name)? / native, "×", Target::Under(2.0));
    }
    let rows = [
        ("visit", "First visit, as `cyclelab serve` sends it (Brotli)", " KB", 700.0),
        ("visitGzip", "First visit from a host that has only gzip", " KB", 700.0),
        ("keyInterleaved", "Keystroke to verdict, the 2,587 bundles of `interleaved`", " ms", 100.0),
        ("keyDense", "Keystroke to verdict, 2,000 full bundles written out", " ms", 60.0),
        ("keyStarter", "Keystroke to verdict, the starter", " ms", 60.0),
        ("traceStarter", "Keystroke to trace on screen, the starter", " ms", 500.0),
        ("frameStarter", "Frame at 150,000 operations, 95th percentile", " ms", 8.0),
        ("frameLong", "Frame at 1.5 million operations, 95th percentile", " ms", 8.0),
        ("stepStarter", "Step back in the starter, 95th percentile", " ms", 16.0),
        ("stepLong", "Step back at 1.5 million operations, 95th percentile", " ms", 16.0),
        (
            "tileValues",
            "A tile's values, in the convolution at its small shape: the slowest of 8",
            " ms",
            300.0,
        ),
        ("slider", "The calculator, slider to painted results, 95th percentile", " ms", 16.0),
        (
            "pythonOverhead",
            "Python, warm: Run to verdict less its own build, 1,500 full bundles",
            " ms",
            150.0,
        ),
        ("pythonCrossing", "The same for 2 million slots", " s", 5.0),
        ("convolutionTrace", "Python, warm: Run to the scored convolution's time and trace", " s", 3.0),
        ("convolutionChecked", "… to its checked result", " s", 6.0),
        ("convolutionAfresh", "… and after a change of setting, when the reference runs too", " s", 6.0),
        ("convolutionMemory", "… the most memory that the tab then holds", " MB", 1000.0),
    ];
    for (key, measure, unit, limit) in rows {
        row(measure, figure(key)?, unit, Target::Under(limit));
    }
    for path in models {
        let (name, path) = (path.file_name().unwrap_or_default().display(), path.display());
        let (seconds, growth) = (figure(&format!("open {path}"))?, figure(&format!("memory {path}"))?);
        row(&format!("The model lab: {name} on screen"), seconds, " s", Target::Under(2.0));
        row("… the tab's growth, over the file's size", growth, "×", Target::Under(4.0));
    }
    Ok(())
}
