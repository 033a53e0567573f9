use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclelab_server::Server;

use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The built site [default: `dist` in the checkout that this was built from]
    #[arg(long, value_name = "DIR", env = "CYCLELAB_SITE")]
    site: Option<PathBuf>,
}

impl Args {
    pub fn bind(&self) -> Result<Server> {
        let site =
            self.site.clone().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist"));
        let advice =
            "build one with `cargo xtask site` in a checkout, and name its `dist` folder with --site";
        ensure!(site.join("index.html").is_file(), "there is no site in {}; {advice}", site.display());
        Server::bind(self.port, &site)
            .with_context(|| format!("cannot listen on port {}; pick another with --port", self.port))
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let server = args.bind()?;
    output::print(&format!("cyclelab is at {}", server.url()?));
    server.run()?;
    Ok(Status::Good)
}
