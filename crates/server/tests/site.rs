use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use cyclelab_server::{Audience, Files, Server, Site};

fn get(url: &str, path: &str, host: &str) -> String {
    let mut stream = TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

fn bind(site: Site) -> Server {
    Server::bind(Audience::default(), 0, site).unwrap()
}

#[test]
fn only_the_site_is_served_and_only_to_local_names() {
    let server = bind(Site::Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")));
    let url = server.url().unwrap();
    assert!(url.starts_with("http://127.0.0.1:"));
    std::thread::spawn(|| server.run());
    let cases = [
        ("/lib.rs", "localhost:8080", "200"),
        ("/lib.rs", "127.0.0.1", "200"),
        ("/lib.rs", "localhost.example", "403"),
        ("/../Cargo.toml", "localhost", "404"),
    ];
    for (path, host, status) in cases {
        assert!(get(&url, path, host).starts_with(&format!("HTTP/1.1 {status}")), "{path} on {host}");
    }
}

#[test]
fn files_are_compressed_cached_and_under_a_policy() {
    let site = tempfile::tempdir().unwrap();
    let files = [
        ("app.js", "plain"),
        ("app.js.br", "packed"),
        ("v0123456789ab/app.js", ""),
        ("script-hashes.txt", "sha256-a=\n"),
    ];
    std::fs::create_dir(site.path().join("v0123456789ab")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(site.path().join(name), text).unwrap());
    let server = bind(Site::Folder(site.path().to_owned()));
    let url = server.url().unwrap();
    std::thread::spawn(|| server.run());

    let app = get(&url, "/app.js", "localhost\r\nAccept-Encoding: br");
    for part in ["content-encoding: br", "packed", "no-cache", "nosniff"] {
        assert!(app.contains(part), "{part} in {app}");
    }
    for path in ["/", "/worker-entry.js"] {
        assert!(
            get(&url, path, "localhost").contains("script-src 'self' 'wasm-unsafe-eval' blob: 'sha256-a=';")
        );
    }
    let modified = app.lines().find_map(|line| line.strip_prefix("last-modified: ")).unwrap();
    let again = format!("localhost\r\nAccept-Encoding: br\r\nIf-Modified-Since: {modified}");
    assert!(get(&url, "/app.js", &again).starts_with("HTTP/1.1 304"));
    assert!(get(&url, "/v0123456789ab/app.js", "localhost").contains("immutable"));
    assert!(!get(&url, "/v000000000000/app.js", "localhost").contains("immutable"));
}

#[test]
fn a_site_inside_the_program_is_served_like_a_folder() {
    const FILES: Files = &[
        ("index.html", b"a page"),
        ("a.wasm", b"plain"),
        ("a.wasm.br", b"packed"),
        ("script-hashes.txt", b"sha256-a="),
    ];
    let server = bind(Site::Embedded(FILES));
    let url = server.url().unwrap();
    std::thread::spawn(|| server.run());
    let cases: [(_, _, &[_]); 4] = [
        ("/", "", &["text/html", "'sha256-a='", "a page"]),
        ("/a.wasm", "", &["application/wasm", "plain"]),
        ("/a.wasm", "\r\nAccept-Encoding: gzip, br", &["application/wasm", "content-encoding: br", "packed"]),
        ("/b.wasm", "", &["404"]),
    ];
    for (path, header, parts) in cases {
        let response = get(&url, path, &format!("localhost{header}"));
        assert!(parts.iter().all(|part| response.contains(part)), "{response}");
    }
}

#[test]
fn only_the_embedded_view_may_be_framed() {
    const FILES: Files = &[("index.html", b""), ("embed.html", b"")];
    let server = bind(Site::Embedded(FILES));
    let url = server.url().unwrap();
    std::thread::spawn(|| server.run());
    for (path, may_be_framed) in
        [("/embed.html", true), ("/", false), ("/index.html", false), ("/?/embed.html", false)]
    {
        let response = get(&url, path, "localhost");
        assert!(response.contains("default-src 'self'"), "{path}");
        assert_eq!(!response.contains("frame-ancestors 'none'"), may_be_framed, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn only_a_file_that_was_sent_is_cached_for_ever() {
    let site = tempfile::tempdir().unwrap();
    let version = site.path().join("v0123456789ab");
    std::fs::create_dir_all(version.join("folder")).unwrap();
    // A link to itself cannot be opened.
    std::os::unix::fs::symlink("app.js", version.join("app.js")).unwrap();
    let server = bind(Site::Folder(site.path().to_owned()));
    let url = server.url().unwrap();
    std::thread::spawn(|| server.run());
    for (path, status) in [("/v0123456789ab/app.js", "500"), ("/v0123456789ab/folder", "307")] {
        let response = get(&url, path, "localhost");
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{response}");
        assert!(response.contains("cache-control: no-cache"), "{response}");
    }
}

#[test]
fn the_manual_gives_static_hosts_the_servers_own_policy() {
    const FILES: Files = &[("index.html", b""), ("script-hashes.txt", b"HASH")];
    let server = bind(Site::Embedded(FILES));
    let url = server.url().unwrap();
    std::thread::spawn(|| server.run());
    let response = get(&url, "/", "localhost");
    let policy = response.lines().find_map(|line| line.strip_prefix("content-security-policy: ")).unwrap();
    for directive in policy.split("; ") {
        assert!(include_str!("../../../docs/server.md").contains(directive), "{directive}");
    }
}
