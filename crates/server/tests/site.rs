use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use cyclelab_server::Server;

fn get(url: &str, path: &str, host: &str) -> String {
    let mut stream = TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn only_the_site_is_served_and_only_to_local_names() {
    let server = Server::bind(0, &Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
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
