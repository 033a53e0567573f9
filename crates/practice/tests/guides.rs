//! A guide's figures must be those of the models that it quotes.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Setup;
use cyclelab_roofline::LAUNCH_SECONDS;
use cyclelab_source::words::grouped;

#[test]
fn the_cuda_vector_add_quotes_the_roofline_the_floor_and_both_costs_of_a_launch() {
    let problem = CATALOG.problem(&Setup::new("cuda-vector-add")).unwrap();
    let (rates, floor) = (problem.rates.unwrap(), problem.floor.clone().unwrap());
    let roofline = |n: u32| 12.0 * f64::from(n) / rates.bytes_per_nanosecond / 1000.0;
    let bandwidth = grouped(rates.bytes_per_nanosecond as u64);
    let figures = [
        format!("{bandwidth} GB/s take {:.1} µs", roofline(problem.value("n"))),
        format!("the floor is about {:.0} µs", floor.cycles as f64 / rates.gigahertz / 1000.0),
        format!("bytes take {:.2} µs", roofline(4096)),
        format!("a launch takes about {:.0} µs", rates.launch_nanoseconds / 1000.0),
        format!("spends about {:.0} µs", LAUNCH_SECONDS * 1e6),
    ];
    for figure in figures {
        assert!(problem.task.guide_text.contains(&figure), "the guide should say: {figure}");
    }
}
