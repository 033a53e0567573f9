//! The flags of the commands that serve the site.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclelab_server::{Audience, Server};

#[derive(clap::Args)]
pub struct Site {
    /// 0 takes any free port [default: 8080 for serve, 0 for watch]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The built site [default: `dist` in the checkout that this was built from]
    #[arg(long, value_name = "DIR", env = "CYCLELAB_SITE")]
    site: Option<PathBuf>,
}

impl Site {
    fn folder(&self) -> PathBuf {
        self.site.clone().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist"))
    }

    pub fn is_named(&self) -> bool {
        self.site.is_some()
    }

    pub fn check(&self) -> Result<()> {
        let advice =
            "build one with `cargo xtask site` in a checkout, and name its `dist` folder with --site";
        ensure!(
            self.folder().join("index.html").is_file(),
            "there is no site in {}; {advice}",
            self.folder().display()
        );
        Ok(())
    }

    pub fn bind(&self, audience: Audience, default_port: u16) -> Result<Server> {
        let (port, address) = (self.port.unwrap_or(default_port), audience.address);
        Server::bind_for(audience, port, &self.folder())
            .with_context(|| format!("cannot listen on port {port} of {address}; pick another with --port"))
    }
}
