//! The run's point under the roof that bandwidth and arithmetic make, on logarithmic axes.

use cyclelab_source::words::{grouped, percent};
use cyclelab_trace::Roofline;
use cyclelab_ui as ui;
use yew::prelude::*;

const LEFT: f64 = 66.0;
const RIGHT: f64 = 372.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 132.0;

/// Whole powers of ten, from below `least` to above `most`.
struct Axis {
    decades: std::ops::RangeInclusive<i32>,
    pixels: (f64, f64),
}

impl Axis {
    fn new(least: f64, most: f64, pixels: (f64, f64)) -> Self {
        Self { decades: (least / 2.0).log10().floor() as i32..=(most * 1.2).log10().ceil() as i32, pixels }
    }

    fn at(&self, value: f64) -> i32 {
        let (first, last) = (f64::from(*self.decades.start()), f64::from(*self.decades.end()));
        (self.pixels.0 + (self.pixels.1 - self.pixels.0) * (value.log10() - first) / (last - first)) as i32
    }

    fn ticks(&self) -> impl Iterator<Item = (i32, String)> {
        let label = |decade: i32| match decade {
            0.. => grouped(10u64.saturating_pow(decade as u32)),
            _ => format!("0.{}1", "0".repeat(decade.unsigned_abs() as usize - 1)),
        };
        self.decades.clone().map(move |decade| (self.at(10f64.powi(decade)), label(decade)))
    }
}

pub fn roofline(line: &Roofline) -> Html {
    let (ridge, roof) = (line.ridge(), line.roof(line.intensity));
    let x = Axis::new(line.intensity.min(ridge / 2.0), line.intensity.max(2.0 * ridge), (LEFT, RIGHT));
    let leftmost = 10f64.powi(*x.decades.start());
    let y = Axis::new(line.gflops.min(2.0 * line.roof(leftmost)), line.peak_gflops, (BOTTOM, TOP));
    let text = |x: i32, y: i32, anchor: &'static str, text: String| html! { <text x={x.to_string()} y={y.to_string()} text-anchor={anchor}>{text}</text> };
    let [left, right, top, bottom] = [LEFT, RIGHT, TOP, BOTTOM].map(|edge| edge as i32);
    let across = y.ticks().map(|(at, label)| html! { <><path class="grid" d={format!("M{left} {at}H{right}")} />{text(left - 6, at + 4, "end", label)}</> });
    let down = x.ticks().map(|(at, label)| html! { <><path class="grid" d={format!("M{at} {top}V{bottom}")} />{text(at, bottom + 14, "middle", label)}</> });
    let peak = y.at(line.peak_gflops);
    let limit =
        if line.intensity < ridge { "bandwidth".to_owned() } else { format!("arithmetic ({})", line.engine) };
    let caption = format!(
        "{} GFLOP/s at {} FLOPs for each byte of main memory: {} of the roof, which there is set by {limit}.",
        ui::decimal(line.gflops),
        ui::decimal(line.intensity),
        percent((1000.0 * line.gflops / roof) as u64, 1000)
    );
    html! {
        <>
            {ui::heading("Roofline")}
            <svg class="plot roofline" role="img" aria-label={caption.clone()} viewBox="0 0 392 164">
                {for across}{for down}
                <polyline points={format!("{left},{} {},{peak} {right},{peak}", y.at(line.roof(leftmost)), x.at(ridge))} />
                <circle cx={x.at(line.intensity).to_string()} cy={y.at(line.gflops).to_string()} r="4.5" />
                {text(right, bottom + 29, "end", "GFLOP/s against FLOPs a byte".to_owned())}
            </svg>
            {ui::note(&caption)}
        </>
    }
}
