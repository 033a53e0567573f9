//! The table of results.

#[derive(Clone, Copy)]
pub enum Target {
    Under(f64),
    AtLeast(f64),
    None,
}

pub fn head() {
    println!("| measure | result | target | |\n|---|--:|--:|---|");
}

pub fn row(measure: &str, value: f64, unit: &str, target: Target) {
    let (target, is_met) = match target {
        Target::Under(limit) => (format!("under {limit}{unit}"), Some(value < limit)),
        Target::AtLeast(limit) => (format!("at least {limit}{unit}"), Some(value >= limit)),
        Target::None => (String::new(), None),
    };
    let decimals = (2 - value.abs().max(0.001).log10().floor() as i32).max(0) as usize;
    println!(
        "| {measure} | {value:.decimals$}{unit} | {target} | {} |",
        is_met.map_or("", |is_met| if is_met { "met" } else { "**missed**" })
    );
}
