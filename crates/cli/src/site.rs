//! The flags of the commands that serve the site.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclelab_server::{Audience, Files, Server, Site as Source};

const EMBEDDED: Files = &include!(concat!(env!("OUT_DIR"), "/site.rs"));

#[derive(clap::Args)]
pub struct Site {
    /// 0 takes any free port [default: 8080 for serve, 0 for watch]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The built site [default: the one inside this program, or else `dist` in its checkout]
    #[arg(long, value_name = "DIR", env = "CYCLELAB_SITE")]
    site: Option<PathBuf>,
}

impl Site {
    fn source(&self) -> Source {
        match self.site.clone() {
            None if !EMBEDDED.is_empty() => Source::Embedded(EMBEDDED),
            named => Source::Folder(
                named.unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist")),
            ),
        }
    }

    pub fn is_named(&self) -> bool {
        self.site.is_some()
    }

    pub fn check(&self) -> Result<()> {
        let Source::Folder(folder) = self.source() else { return Ok(()) };
        let lack = if self.is_named() {
            format!("there is no site in {}", folder.display())
        } else {
            "this program has no site".to_owned()
        };
        let advice = "install it with `--features site`, or run `cargo xtask site` in a checkout and name its \
                      `dist` folder with --site";
        ensure!(folder.join("index.html").is_file(), "{lack}; {advice}");
        Ok(())
    }

    pub fn bind(&self, audience: Audience, default_port: u16) -> Result<Server> {
        let (port, address) = (self.port.unwrap_or(default_port), audience.address);
        Server::bind(audience, port, self.source())
            .with_context(|| format!("cannot listen on port {port} of {address}; pick another with --port"))
    }
}
