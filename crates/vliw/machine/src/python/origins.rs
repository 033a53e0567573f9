//! Gives a program's slots the Python lines that made them.

use cyclelab_source::{Origin, OriginId};
use cyclelab_vliw::Program;
use serde::Deserialize;

const DEEPEST_CHAIN: usize = 16;

#[derive(Deserialize)]
pub(crate) struct Origins {
    /// The chains of calls that made slots, each as files and lines, the innermost first.
    chains: Vec<Vec<(String, u32)>>,
    /// For each bundle, the index in `chains` for each of its slots.
    bundles: Vec<Vec<u32>>,
}

impl Origins {
    pub fn apply(&self, program: &mut Program) {
        let map = &mut program.source_map;
        let mut add_chain = |chain: &[(String, u32)]| {
            chain.iter().take(DEEPEST_CHAIN).rev().fold(OriginId::UNKNOWN, |caller, (file, line)| {
                let file = map.file_id(file);
                map.add(Origin { file, line: *line, caller, ..Origin::default() })
            })
        };
        let ids: Vec<_> = self.chains.iter().map(|chain| add_chain(chain)).collect();
        for (bundle, chains) in (0..program.bundle_count()).zip(&self.bundles) {
            let origins = chains.iter().map(|&chain| ids.get(chain as usize).copied().unwrap_or_default());
            program.set_origins(bundle, origins);
        }
    }
}
