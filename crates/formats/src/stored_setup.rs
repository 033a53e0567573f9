//! The shape in which links, drafts and the API hold a [`Setup`].
//!
//! Version 1 has a field for each setting of the first two machines, and always writes them all. Their names
//! and defaults below are part of that version, and must never change. Any other setting goes in `settings`.

use std::collections::BTreeMap;

use cyclelab_machine::{OwnTask, Setup, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct StoredSetup {
    task: String,
    parameters: BTreeMap<String, String>,
    machine: Dimensions,
    cycle_limit: u64,
    seed: u64,
    function: String,
    depth: String,
    inputs: Vec<String>,
    arguments: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    settings: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    own_task: Option<Box<OwnTask>>,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Dimensions {
    slots: [u32; 5],
    scratch_words: u32,
    cores: u32,
}

impl Default for Dimensions {
    fn default() -> Self {
        Self { slots: [12, 6, 2, 2, 1], scratch_words: 1536, cores: 1 }
    }
}

impl Default for StoredSetup {
    fn default() -> Self {
        Self {
            task: "tree-walk".to_owned(),
            parameters: BTreeMap::new(),
            machine: Dimensions::default(),
            cycle_limit: 50_000_000,
            seed: 0,
            function: String::new(),
            depth: "usual".to_owned(),
            inputs: Vec::new(),
            arguments: Vec::new(),
            settings: BTreeMap::new(),
            own_task: None,
        }
    }
}

/// A field of [`StoredSetup`] that holds a setting.
enum Field<'a> {
    Number(&'a mut u32),
    Text(&'a mut String),
    List(&'a mut Vec<String>),
}

impl Field<'_> {
    fn value(self) -> Value {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text.clone()),
            Self::List(words) => Value::List(words.clone()),
        }
    }
}

impl StoredSetup {
    /// Each setting that has a field of its own, by its name.
    fn fields(&mut self) -> [(&'static str, Field<'_>); 11] {
        let Dimensions { slots: [alu, valu, load, store, flow], scratch_words, cores } = &mut self.machine;
        [
            ("alu", Field::Number(alu)),
            ("valu", Field::Number(valu)),
            ("load", Field::Number(load)),
            ("store", Field::Number(store)),
            ("flow", Field::Number(flow)),
            ("scratch", Field::Number(scratch_words)),
            ("cores", Field::Number(cores)),
            ("function", Field::Text(&mut self.function)),
            ("depth", Field::Text(&mut self.depth)),
            ("inputs", Field::List(&mut self.inputs)),
            ("arguments", Field::List(&mut self.arguments)),
        ]
    }
}

impl From<Setup> for StoredSetup {
    fn from(Setup { task, parameters, mut settings, cycle_limit, seed, own_task }: Setup) -> Self {
        let mut stored = Self { task, parameters, cycle_limit, seed, own_task, ..Self::default() };
        for (name, field) in stored.fields() {
            match (field, settings.remove(name)) {
                (Field::Number(field), Some(Value::Number(number))) => *field = number,
                (Field::Text(field), Some(Value::Text(text))) => *field = text,
                (Field::List(field), Some(Value::List(words))) => *field = words,
                (_, Some(of_another_kind)) => _ = settings.insert(name.to_owned(), of_another_kind),
                (_, None) => {}
            }
        }
        Self { settings, ..stored }
    }
}

impl From<StoredSetup> for Setup {
    fn from(mut stored: StoredSetup) -> Self {
        let mut settings = std::mem::take(&mut stored.settings);
        for ((name, field), (_, default)) in stored.fields().into_iter().zip(StoredSetup::default().fields())
        {
            let value = field.value();
            if value != default.value() {
                settings.insert(name.to_owned(), value);
            }
        }
        let StoredSetup { task, parameters, cycle_limit, seed, own_task, .. } = stored;
        Self { task, parameters, settings, cycle_limit, seed, own_task }
    }
}

// The page's own binary messages are never stored, and their format cannot leave a field out, so they take a
// setup as it is.

pub fn serialize<S: Serializer>(setup: &Setup, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        StoredSetup::from(setup.clone()).serialize(serializer)
    } else {
        setup.serialize(serializer)
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Setup, D::Error> {
    if deserializer.is_human_readable() {
        StoredSetup::deserialize(deserializer).map(Setup::from)
    } else {
        Setup::deserialize(deserializer)
    }
}
