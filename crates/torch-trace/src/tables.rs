//! A report's lists as tables and a plot, which the page and the command line both show.

use cyclelab_plot::{Mark, Plot, Scale};
use cyclelab_roofline::Unit;

use crate::{Bound, Comparison, Report, Roofline, Subject, kernels, share};

/// Rows of figures, each under a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The columns' titles, starting with that of the names.
    pub columns: Vec<&'static str>,
    /// The rows, the most important first.
    pub rows: Vec<Row>,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// What the row is about.
    pub name: String,
    /// The part of the timeline that it stands for.
    pub subject: Subject,
    /// A cell for each column after the first.
    pub cells: Vec<Cell>,
}

/// One figure of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// The figure with its unit, or a dash if there is none.
    pub text: String,
    /// The number to sort it by.
    pub value: f64,
}

impl Cell {
    fn new(unit: Unit, value: impl Into<Option<f64>>) -> Self {
        value.into().map_or_else(Self::absent, |value| Self { text: unit.text(value), value })
    }

    fn absent() -> Self {
        Self { text: "–".to_owned(), value: f64::NEG_INFINITY }
    }

    fn share(part: f64, whole: f64) -> Self {
        Self { text: share(part, whole), value: part / whole }
    }

    fn bound(bound: Option<Bound>) -> Self {
        bound.map_or_else(Self::absent, |bound| Self {
            text: bound.name().to_owned(),
            value: -f64::from(bound as u8),
        })
    }
}

impl Report {
    /// Each operator's measured time beside its modelled time.
    pub fn roofline_table(&self) -> Table {
        let total = self.work_time();
        let rows = self.workloads.iter().map(|workload| {
            let roofline = workload.roofline;
            let cells = vec![
                Cell::new(Unit::Count, workload.calls as f64),
                Cell::new(Unit::Seconds, workload.time),
                Cell::share(workload.time, total),
                Cell::new(Unit::Seconds, roofline.map(|it| it.modelled_time)),
                roofline.map_or_else(Cell::absent, |it| Cell::share(it.modelled_time, it.measured_time)),
                Cell::bound(roofline.map(|it| it.bound)),
                Cell::new(Unit::Flops, roofline.map(|it| it.flops).filter(|&flops| flops > 0.0)),
                Cell::new(Unit::Bytes, roofline.map(|it| it.bytes)),
            ];
            Row { name: workload.name.clone(), subject: Subject::Workload(workload.name.clone()), cells }
        });
        let columns =
            vec!["Operator", "Calls", "Measured", "Share", "Modelled", "Of roof", "Bound", "FLOPs", "Bytes"];
        Table { columns, rows: rows.collect() }
    }

    /// The host's calls, as PyTorch's `key_averages()` has them.
    pub fn host_table(&self) -> Table {
        let total = self.operators.iter().map(|operator| operator.self_time).sum();
        let rows = self.operators.iter().map(|operator| {
            let cells = vec![
                Cell::new(Unit::Count, operator.calls as f64),
                Cell::new(Unit::Seconds, operator.self_time),
                Cell::share(operator.self_time, total),
                Cell::new(Unit::Seconds, operator.total_time),
                Cell::new(Unit::Seconds, operator.total_time / operator.calls.max(1) as f64),
            ];
            Row { name: operator.name.clone(), subject: Subject::Operator(operator.name.clone()), cells }
        });
        let columns = vec!["Host call", "Calls", "Self", "Share", "Total", "Mean total"];
        Table { columns, rows: rows.collect() }
    }

    /// The devices' kernels and copies.
    pub fn kernel_table(&self) -> Table {
        let total = self.kernels.iter().map(|kernel| kernel.time).sum();
        let rows = self.kernels.iter().map(|kernel| {
            let cells = vec![
                Cell::new(Unit::Count, kernel.calls as f64),
                Cell::new(Unit::Seconds, kernel.time),
                Cell::share(kernel.time, total),
                Cell::new(Unit::Seconds, kernel.time / kernel.calls as f64),
            ];
            let subject = Subject::Kernel(kernel.name.clone());
            Row { name: kernels::short_name(&kernel.name), subject, cells }
        });
        Table { columns: vec!["Kernel or copy", "Calls", "Time", "Share", "Mean"], rows: rows.collect() }
    }

    /// The slowest operators that do arithmetic, under the roofs of their precisions. The five slowest of all
    /// are numbered. It is `None` if no operator has FLOPs.
    pub fn roofline_plot(&self) -> Option<Plot> {
        const MAX_DOTS: usize = 20;
        const MAX_ROOFS: usize = 3;
        let roofs = self.roofs.as_ref()?;
        let mut precisions = Vec::new();
        let mut intensities = Vec::new();
        let mut dots = Vec::new();
        for (rank, workload) in (1..).zip(&self.workloads).take(MAX_DOTS) {
            let is_plotted = |it: &Roofline| it.flops > 0.0 && it.bytes > 0.0;
            let Some(roofline) = workload.roofline.filter(is_plotted) else { continue };
            let at = (roofline.flops / roofline.bytes, roofline.flops / roofline.measured_time);
            let rates = [Unit::FlopsPerByte.text(at.0), Unit::FlopsPerSecond.text(at.1)];
            let title = format!("{}: {}", workload.name, rates.join(", "));
            let label = if rank <= self.slowest().len() { rank.to_string() } else { String::new() };
            dots.push(Mark::Dot { at, label, title });
            intensities.push(at.0);
            if !precisions.contains(&roofline.precision) && precisions.len() < MAX_ROOFS {
                precisions.push(roofline.precision);
            }
        }
        intensities.extend(precisions.iter().map(|&precision| roofs.peak(precision) / roofs.bandwidth));
        let least = intensities.iter().copied().reduce(f64::min)? / 2.0;
        let most = intensities.iter().copied().reduce(f64::max)? * 2.0;
        let lines = precisions.into_iter().map(|precision| {
            let peak = roofs.peak(precision);
            let points = vec![(least, least * roofs.bandwidth), (peak / roofs.bandwidth, peak), (most, peak)];
            let rates = [Unit::FlopsPerSecond.text(peak), Unit::BytesPerSecond.text(roofs.bandwidth)];
            Mark::Series { points, label: format!("{} roof: {}", precision.name(), rates.join(", ")) }
        });
        Some(Plot::fitted(
            "Roofline: measured FLOP/s against FLOPs for each byte",
            lines.chain(dots).collect(),
            |values| Scale::log(values, |value| Unit::Count.text(value)),
            |values| Scale::log(values, |value| Unit::FlopsPerSecond.text(value)),
        ))
    }
}

impl Comparison {
    /// Each operator's calls and time in one call of the model, before and after.
    pub fn table(&self) -> Table {
        let rows = self.changes.iter().map(|change| {
            let cell = |unit, value: f64| Cell::new(unit, (value > 0.0).then_some(value));
            let difference = change.difference();
            let sign = if difference > 0.0 { "+" } else { "" };
            let text = format!("{sign}{}", Unit::Seconds.text(difference));
            let mut cells = Vec::from(change.calls.map(|calls| cell(Unit::Count, calls)));
            cells.extend(change.times.map(|time| cell(Unit::Seconds, time)));
            cells.push(Cell { text, value: difference.abs() });
            Row { name: change.name.clone(), subject: Subject::Workload(change.name.clone()), cells }
        });
        let columns = vec!["Operator", "Calls before", "Calls after", "Before", "After", "Change"];
        Table { columns, rows: rows.collect() }
    }
}
