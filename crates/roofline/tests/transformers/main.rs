//! Holds every family to Transformers, which built each model on the meta device and ran a prompt through it.
//!
//! `sizes.json` has its answers. If `CYCLELAB_TORCH` names a Python that has `torch` and `transformers`, they
//! are asked for again.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use cyclelab_roofline::{Chip, Model, Report, Scenario};
use serde::Deserialize;
use serde_json::Value;

const SIZES: &str = include_str!("sizes.json");
/// How far a count of parameters may be from Transformers', as a share of it.
const TOLERANCE: f64 = 1e-5;
/// The script's exit status if Transformers is too old to have every family.
const TOO_OLD: i32 = 3;

#[derive(Deserialize)]
struct Measured {
    config: Value,
    parameters: f64,
    #[serde(flatten)]
    cache: Option<Cache>,
}

/// What one sequence of `tokens` leaves in the cache.
#[derive(Deserialize)]
struct Cache {
    tokens: u32,
    cached_values: f64,
    state_values: f64,
    convolution_values: f64,
}

/// How the calculator differs from what was measured, if it does.
fn difference(Measured { config, parameters, cache }: &Measured) -> Result<(), String> {
    let model = Model::from_config_text("config.json", &config.to_string())?;
    let context = cache.as_ref().map_or(1, |cache| cache.tokens);
    let Report { symbols, serving, .. } =
        Report::new(&Scenario { context, ..Scenario::new(model, Chip::find("H100")?) })?;
    if (symbols.parameters.value / parameters - 1.0).abs() > TOLERANCE {
        return Err(format!("{} parameters, not {parameters}", symbols.parameters.value));
    }
    let Some(cache) = cache else { return Ok(()) };
    let found = [serving.kv_bytes.value, serving.state_bytes.map_or(0.0, |it| it.value)];
    let expected = [2.0 * cache.cached_values, 4.0 * cache.state_values + 2.0 * cache.convolution_values];
    if found == expected {
        Ok(())
    } else {
        Err(format!("{found:?} bytes of cache and state, not {expected:?}"))
    }
}

fn assert_agrees(sizes: &str) {
    let sizes: BTreeMap<String, Measured> = serde_json::from_str(sizes).unwrap();
    let differences =
        sizes.iter().filter_map(|(name, it)| Some(format!("{name}: {}\n", difference(it).err()?)));
    let differences = String::from_iter(differences);
    assert!(differences.is_empty(), "{differences}");
    let unmeasured =
        Vec::from_iter(Model::families().chain(Model::names()).filter(|name| !sizes.contains_key(*name)));
    assert_eq!(unmeasured, [""; 0]);
}

#[test]
fn parameters_cache_and_state_are_those_of_transformers() {
    assert_agrees(SIZES);
}

#[test]
fn every_family_has_its_defaults_and_no_others_are_kept() {
    let defaults: BTreeMap<&str, Value> =
        serde_json::from_str(include_str!("../../src/config/defaults.json")).unwrap();
    assert_eq!(BTreeSet::from_iter(Model::families()), defaults.into_keys().collect());
}

#[test]
fn the_installed_transformers_agrees_too() {
    let Some(python) = std::env::var_os("CYCLELAB_TORCH") else {
        return eprintln!("skipped: CYCLELAB_TORCH is not set");
    };
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/transformers/oracle.py");
    let output = Command::new(python).args([script, "sizes"]).output().unwrap();
    if output.status.code() == Some(TOO_OLD) {
        return eprintln!("skipped: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_agrees(&String::from_utf8_lossy(&output.stdout));
}
