//! Well-known models, by the sizes in their published configurations.

use std::sync::LazyLock;

use cyclelab_source::literal::Reader;

use crate::Model;
use crate::chip::plain;

/// The models in `library.json`, which holds a config under each name.
static LIBRARY: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let mut models = Vec::new();
    let read = Reader::new(include_str!("library.json")).map(|config, name| {
        let model = Model::from_config_text(&name, &config.json()?).expect("the library's configs are valid");
        // The entries lean on their families' defaults, which is no news to whoever picks one.
        models.push(Model { name: name.into_owned(), notes: Vec::new(), ..model });
        Ok(())
    });
    read.expect("the library is valid JSON");
    models
});

impl Model {
    /// The names of the models in the library.
    pub fn names() -> impl Iterator<Item = &'static str> {
        LIBRARY.iter().map(|model| model.name.as_str())
    }

    /// Looks a model up in the library, ignoring letter case, spaces and punctuation. The error lists the
    /// names.
    pub fn find(name: &str) -> Result<Self, String> {
        let wanted = plain(name);
        let found = LIBRARY.iter().find(|model| plain(&model.name) == wanted);
        found.cloned().ok_or_else(|| format!("the models are {}", Vec::from_iter(Self::names()).join(", ")))
    }
}
