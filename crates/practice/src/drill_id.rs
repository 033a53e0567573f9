//! The name of one drill, from which it is generated.

use std::fmt;
use std::str::FromStr;

use cyclelab_roofline::Term;
use cyclelab_source::words::excerpt;

use crate::dice::Dice;
use crate::version::Version;
use crate::{Drill, TEMPLATES, Template};

/// All that decides a drill. It is written as `VERSION/TEMPLATE/SEED`, which is how links and journals hold it.
#[derive(Clone, Copy, PartialEq)]
pub struct DrillId {
    pub(crate) version: Version,
    /// The kind of drill.
    pub template: &'static Template,
    /// The seed that the drill's numbers are drawn from.
    pub seed: u32,
}

impl DrillId {
    /// The id of a drill of the latest version.
    pub fn new(template: &'static Template, seed: u32) -> Self {
        Self { version: Version::LATEST, template, seed }
    }

    /// Makes the drill, which is the same for one id on every machine.
    pub fn generate(self) -> Drill {
        // A generator turns down a draw that would make a poor question, and is given the next.
        let dice = &mut Dice::for_version(self.seed, self.version);
        let mut drill = loop {
            if let Some(drill) = (self.template.generate)(dice) {
                break drill;
            }
        };
        let mut symbols = drill.facts.clone();
        for (index, step) in drill.steps.iter_mut().enumerate() {
            step.id = format!("{self}/{index}");
            step.symbols = symbols.clone();
            // Of two steps' terms with one symbol, the later is meant.
            let working = step.solution().map(Term::steps).unwrap_or_default();
            let derived = working.into_iter().filter(|term| term.working().is_some());
            symbols.splice(drill.facts.len()..drill.facts.len(), derived);
        }
        drill
    }
}

impl fmt::Display for DrillId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.version.number(), self.template.id, self.seed)
    }
}

impl FromStr for DrillId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Punctuation may follow a link.
        let parts = Vec::from_iter(text.trim_end_matches(|c: char| !c.is_alphanumeric()).split('/'));
        let [version, id, seed] = parts[..] else { return Err("this link to a drill is cut off".to_owned()) };
        let template = TEMPLATES.iter().find(|template| template.id.eq_ignore_ascii_case(id));
        let (version, template) = Version::find(version).zip(template).ok_or_else(|| {
            format!("there is no drill `{}` here; it may be from a newer cyclelab", excerpt(id))
        })?;
        let seed = seed.parse().map_err(|_| format!("`{}` is not a drill's seed", excerpt(seed)))?;
        Ok(Self { version, template, seed })
    }
}
