use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclelab_server::Server;

use crate::{Status, output};

#[derive(clap::Args)]
#[group(id = "server")]
pub struct Args {
    /// 0 takes any free port [default: 8080 for serve, 0 for watch]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The built site [default: `dist` in the checkout that this was built from]
    #[arg(long, value_name = "DIR", env = "CYCLELAB_SITE")]
    site: Option<PathBuf>,
}

impl Args {
    pub fn bind(&self, default_port: u16) -> Result<Server> {
        let port = self.port.unwrap_or(default_port);
        let site =
            self.site.clone().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist"));
        let advice =
            "build one with `cargo xtask site` in a checkout, and name its `dist` folder with --site";
        ensure!(site.join("index.html").is_file(), "there is no site in {}; {advice}", site.display());
        Server::bind(port, &site)
            .with_context(|| format!("cannot listen on port {port}; pick another with --port"))
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let server = args.bind(8080)?;
    output::print(&format!("cyclelab is at {}", server.url()?));
    server.run()?;
    Ok(Status::Good)
}
