//! The zoom index and the summaries, against counting tick by tick.

use cyclelab_source::{Origin, SourceMap};
use cyclelab_trace::{
    Counter, CounterIndex, Kind, Span, SpanIndex, Summary, Timebase, Trace, Track, Window, compare,
};

fn random_trace(seed: u64) -> Trace {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut source_map = SourceMap::for_file("k");
    let call = source_map.add(Origin { line: 9, ..Origin::default() });
    let origins = [1, 2].map(|line| source_map.add(Origin { line, caller: call, ..Origin::default() }));
    let longest = if seed.is_multiple_of(2) { 1 } else { 9 };
    let (mut spans, mut counter) = (Vec::new(), Counter::default());
    for track in 0..2 {
        let mut start = rng.u32(..5);
        while start < 590 {
            let span = Span {
                start,
                duration: rng.u32(1..=longest),
                track,
                kind: track,
                origin: origins[usize::from(track)],
            };
            start = span.end() + rng.u32(..4);
            spans.push(span);
        }
    }
    spans.sort_by_key(|span| span.start);
    (0..600).step_by(3).for_each(|time| counter.set(time, rng.u8(..3).into()));
    Trace {
        duration: 600,
        groups: vec!["engine".into()],
        tracks: vec![Track { name: "slot".into(), group: 0 }; 2],
        kinds: ["a", "b"].map(|name| Kind { name: name.into(), group: 0 }).into(),
        spans,
        counters: vec![counter],
        source_map,
        ..Trace::default()
    }
}

fn running(trace: &Trace, tick: u32) -> impl Iterator<Item = &Span> {
    trace.spans.iter().filter(move |span| (span.start..span.end()).contains(&tick))
}

#[test]
fn each_pixel_shows_what_lies_under_it() {
    for seed in 0..20 {
        let trace = random_trace(seed);
        let (index, counter) = (SpanIndex::new(&trace, trace.span_ids()), &trace.counters[0]);
        let (start, per_pixel) = (seed as u32 * 3, 1 + seed as u32);
        let window = Window { start: start.into(), end: (start + 25 * per_pixel).into(), pixels: 25 };
        let means: Vec<_> = CounterIndex::new(counter).means(counter, window);
        for (x, pixel) in (0..).zip(index.pixels(0, window)) {
            let ticks = start + x * per_pixel..start + (x + 1) * per_pixel;
            let busy =
                ticks.clone().filter(|&tick| running(&trace, tick).any(|span| span.track == 0)).count();
            let coverage = pixel.map_or(0.0, |pixel| pixel.coverage);
            assert!((coverage - busy as f32 / per_pixel as f32).abs() < 1e-4, "seed {seed}, pixel {x}");
            let under = index.spans(0, ticks.start.into(), ticks.end.into());
            assert!(
                pixel.map_or(under.is_empty(), |pixel| under.contains(&pixel.span)),
                "seed {seed}, pixel {x}"
            );
            let mean = ticks.map(|tick| counter.value_at(tick)).sum::<f32>() / per_pixel as f32;
            assert!((means[x as usize] - mean).abs() < 1e-4, "seed {seed}, pixel {x}");
        }
    }
}

#[test]
fn a_summary_shares_each_tick_among_the_lines_that_run_in_it() {
    for seed in 0..10 {
        let trace = random_trace(seed);
        let summary = Summary::new(&trace, 100..300);
        let cost = |line| summary.lines.iter().find(|cost| cost.place.line == line).unwrap().cost.ticks;
        let counts: Vec<_> = (100..300).map(|tick| running(&trace, tick).count()).collect();
        let on_first =
            (100..300).zip(&counts).filter(|&(tick, _)| running(&trace, tick).any(|span| span.track == 0));
        assert!((cost(1) - on_first.map(|(_, &count)| 1.0 / count as f64).sum::<f64>()).abs() < 1e-6);
        assert!((cost(9) - counts.iter().filter(|&&count| count > 0).count() as f64).abs() < 1e-6);
        assert_eq!(
            (summary.groups[0].busy, summary.groups[0].capacity),
            (counts.iter().sum::<usize>() as u64, 400)
        );
    }
}

#[test]
fn a_comparison_matches_operations_by_name() {
    let mut other = random_trace(0);
    other.kinds[0].name = "c".into();
    let [before, after] = [random_trace(0), other].map(|trace| Summary::new(&trace, 0..600));
    let rows = compare(&before, &after);
    let changes: Vec<_> = rows.iter().map(|row| (row.kind.as_deref(), row.change().signum())).collect();
    assert_eq!(changes, [(None, 0), (Some("a"), -1), (Some("c"), 1), (Some("b"), 0)]);
}

#[test]
fn times_read_well() {
    assert_eq!([1.0, 1234.0].map(|ticks| Timebase::Cycles.length(ticks)), ["1 cycle", "1,234 cycles"]);
    assert_eq!(
        [4.0, 525.0, 1e6].map(|ticks| Timebase::Nanoseconds(2.0).instant(ticks)),
        ["8 ns", "1.05 µs", "2 ms"]
    );
}
