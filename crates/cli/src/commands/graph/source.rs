//! Gets a model from a file, from the library or from Hugging Face, and writes one to a file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use bytes::Bytes;
use cyclelab_graph::{MAX_BYTES, Model, check_size};
use cyclelab_lab::hub::HubName;
use cyclelab_lab::library::{BUNDLED, Bundled};
use cyclelab_lab::{read_model, refuse_checkpoint};

use super::hub;
use super::terminal::or_tell;
use crate::files;

/// With its name.
pub fn open(path: &Path) -> Result<(String, Model)> {
    let typed = path.to_string_lossy();
    let is_named = |model: &Bundled| [model.id, model.file_name].contains(&&*typed.to_lowercase());
    let bundled = BUNDLED.into_iter().find(is_named).filter(|_| !path.is_file());
    let (name, model) = match bundled {
        Some(bundled) => (
            bundled.file_name.to_owned(),
            read_model(bundled.id, Bytes::from_static(bundled.bytes()), |_| None),
        ),
        None if HubName::is_address(&typed) && !path.is_file() => {
            return hub::open(&HubName::parse(&typed).map_err(|cause| anyhow!(cause))?);
        }
        None => {
            refuse_checkpoint(&typed, &start_of(path)).map_err(|cause| anyhow!(cause))?;
            let sibling = |file: &str| {
                or_tell(
                    Some(path.with_file_name(file))
                        .filter(|path| path.exists())
                        .map(|path| read(&path))
                        .transpose(),
                )
            };
            (
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                read_model(&typed, read(path)?, sibling),
            )
        }
    };
    Ok((name, model.map_err(|cause| anyhow!(cause))?))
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
    files::read_within(path, MAX_BYTES, |name, size| check_size(name, size).map_err(|cause| anyhow!(cause)))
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
