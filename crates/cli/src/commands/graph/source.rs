//! Gets a model from a file, from the library or from Hugging Face, and writes one to a file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Error, Result};
use bytes::Bytes;
use cyclelab_graph::{MAX_BYTES, Model, check_size};
use cyclelab_lab::hub::HubName;
use cyclelab_lab::library::{BUNDLED, Bundled};
use cyclelab_lab::{read_model, refuse_checkpoint};

use super::hub;
use super::terminal::or_tell;
use crate::files;

/// Opens the model that `path` names, and gives it after its name. A file comes before any other meaning.
pub fn open(path: &Path) -> Result<(String, Model)> {
    let typed = path.to_string_lossy();
    let is_named = |model: &Bundled| [model.id, model.file_name].contains(&&*typed.to_lowercase());
    if !path.is_file() {
        if let Some(bundled) = BUNDLED.into_iter().find(is_named) {
            let model = read_model(bundled.id, Bytes::from_static(bundled.bytes()), |_| None);
            return Ok((bundled.file_name.to_owned(), model.map_err(Error::msg)?));
        } else if HubName::is_address(&typed) {
            return hub::open(&HubName::parse(&typed).map_err(Error::msg)?);
        }
    }
    refuse_checkpoint(&typed, &start_of(path)).map_err(Error::msg)?;
    let sibling = |file: &str| {
        let path = path.with_file_name(file);
        or_tell(path.exists().then(|| read(&path)).transpose())
    };
    let model = read_model(&typed, read(path)?, sibling).map_err(Error::msg)?;
    Ok((files::file_name(path), model))
}

/// The first kilobyte of a file, so that a checkpoint is told as one however large it is. What cannot be read
/// twice, such as a pipe, gives nothing.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    }
    start
}

pub fn read(path: &Path) -> Result<Bytes> {
    files::read_within(path, MAX_BYTES, |name, size| check_size(name, size).map_err(Error::msg))
        .map(Bytes::from)
}

/// A file that is there already, which may be the model that was read, is replaced only by a whole one.
pub fn write(path: &Path, model: &Model) -> io::Result<()> {
    let Some(old) = path.canonicalize().ok().filter(|old| old.is_file()) else {
        return std::fs::write(path, model.write());
    };
    let mut new = tempfile::NamedTempFile::new_in(old.parent().unwrap_or(&old))?;
    new.write_all(&model.write())?;
    new.as_file().set_permissions(old.metadata()?.permissions())?;
    new.persist(old).map(drop).map_err(Into::into)
}
