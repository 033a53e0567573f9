//! Renders the manual's pages for the Reference page, so that the two can never differ.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use pulldown_cmark::{Event, Options, Parser, Tag, html};

const PAGES: [&str; 5] = ["machine", "tasks", "bundle-text", "python", "profiler"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut table = String::new();
    for page in PAGES {
        let path = format!("../docs/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        let markdown = fs::read_to_string(&path)?;
        let title = markdown.lines().next().unwrap_or_default().trim_start_matches("# ");
        let mut rendered = String::new();
        html::push_html(&mut rendered, Parser::new_ext(&markdown, Options::ENABLE_TABLES).map(link_to_route));
        writeln!(table, "Page {{ id: {page:?}, title: {title:?}, html: {rendered:?} }},")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), format!("[{table}]"))?)
}

fn link_to_route(mut event: Event) -> Event {
    if let Event::Start(Tag::Link { dest_url, .. }) = &mut event
        && let Some(page) = dest_url.strip_suffix(".md")
    {
        assert!(
            PAGES.contains(&page),
            "the Reference page cannot link to {dest_url}, which it does not have"
        );
        *dest_url = format!("#/reference/{page}").into();
    }
    event
}
