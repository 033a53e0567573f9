//! The tokens of this person's names, in a file that only they can read.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cyclelab_formats::api::Identity;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    tokens: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    server: String,
    name: String,
    token: String,
}

pub fn is_same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.replace(char::is_whitespace, "").to_uppercase();
    plain(a) == plain(b)
}

/// While it is open, no other command can change the file.
pub struct Tokens {
    pub path: PathBuf,
    contents: Contents,
    _lock: File,
}

impl Tokens {
    /// It fails if the folder cannot be written to, so that no name is claimed whose token would be lost.
    pub fn open() -> Result<Self> {
        let folder = std::env::var_os("CYCLELAB_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::config_dir()?.join("cyclelab")));
        let folder = folder.context("there is no folder to keep tokens in; name one with CYCLELAB_HOME")?;
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("tokens.lock")));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        let lock = lock.with_context(|| {
            format!("cannot keep tokens in {}; name another folder with CYCLELAB_HOME", folder.display())
        })?;

        let path = folder.join("tokens.json");
        let contents = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(Contents { version: VERSION, tokens: Vec::new() })
            }
            read => read
                .map_err(anyhow::Error::new)
                .and_then(|json| Ok(serde_json::from_str(json.trim_start_matches('\u{FEFF}'))?)),
        };
        let contents = contents.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(contents.version == VERSION, "{} was written by a newer cyclelab", path.display());
        Ok(Self { path, contents, _lock: lock })
    }

    /// The latest first. A name may have several, if its server has had more than one database.
    pub fn find(&self, server: &str, name: Option<&str>) -> Vec<String> {
        self.named(name).filter(|kept| kept.server == server).map(|kept| kept.token.clone()).collect()
    }

    /// Another address that a name has a token under.
    pub fn elsewhere(&self, server: &str, name: &str) -> Option<String> {
        self.named(Some(name)).find(|kept| kept.server != server).map(|kept| kept.server.clone())
    }

    fn named(&self, name: Option<&str>) -> impl Iterator<Item = &Kept> {
        self.contents
            .tokens
            .iter()
            .rev()
            .filter(move |kept| name.is_none_or(|name| is_same_name(name, &kept.name)))
    }

    pub fn keep(&mut self, server: &str, Identity { name, token }: Identity) -> Result<()> {
        self.contents.tokens.retain(|kept| kept.token != token || kept.server != server);
        self.contents.tokens.push(Kept { server: server.to_owned(), name, token });
        let write = || {
            // A temporary file is private, and takes the old one's place whole or not at all.
            let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
            writeln!(file, "{}", serde_json::to_string_pretty(&self.contents)?)?;
            file.as_file().sync_all()?;
            anyhow::Ok(file.persist(&self.path).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
