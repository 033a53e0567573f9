//! A claim of a name is safe to repeat.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use cyclelab_formats::api::new_token;
use serde_json::Value;

use crate::commands::Machine;
use crate::*;

on_both_databases!(a_claim_with_its_own_token_can_be_repeated);

fn a_claim_with_its_own_token_can_be_repeated(database: &Database) {
    let server = serve(database, "");
    let anyone = &server.client;
    let [own, other] = [1, 2].map(|byte| new_token([byte; _]));
    let first = anyone.claim_with("Ann", &own).unwrap();
    assert_eq!((first.name.as_str(), &first.token), ("Ann", &own));
    assert_eq!(anyone.claim_with(" ann", &own).unwrap(), first);
    assert_eq!(anyone.with_token(&own).unwrap().own_entries().unwrap().name, "Ann");

    assert_eq!(refusal(anyone.claim_with("Ann", &other)), "409 name-taken");
    assert_eq!(refusal(anyone.claim("Ann")), "409 name-taken");
    for unfit in [&own, "", "password", &other[..other.len() - 1]] {
        assert_eq!(refusal(anyone.claim_with("bob", unfit)), "422 invalid", "{unfit}");
    }
    assert_ne!(anyone.claim("bob").unwrap().token, own);
}

/// Starts a proxy for `server`, and gives its address. `answer` is given each request's first line and
/// body, and a way to pass it on. It gives the status and body to reply with, or `None` to hang up.
fn proxy(
    server: &Server,
    mut answer: impl FnMut(&str, &str, &dyn Fn() -> (u16, String)) -> Option<(u16, String)> + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let upstream = connect(server).peer_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            reader.read_exact(&mut body).unwrap();
            let pass_on = || {
                let mut server = TcpStream::connect(upstream).unwrap();
                let kept = head.iter().filter(|line| !line.starts_with("accept-encoding"));
                let head = Vec::from_iter(kept.cloned()).join("\r\n") + "\r\nconnection: close\r\n\r\n";
                server.write_all(&[head.as_bytes(), &body].concat()).unwrap();
                let response = std::io::read_to_string(server).unwrap();
                let status = response.split(' ').nth(1).unwrap().parse().unwrap();
                (status, response.split_once("\r\n\r\n").unwrap().1.to_owned())
            };
            if let Some((status, body)) = answer(&head[0], &String::from_utf8_lossy(&body), &pass_on) {
                let length = body.len();
                let reply = format!(
                    "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
                );
                stream.write_all(reply.as_bytes()).unwrap();
            }
        }
    });
    address
}

/// A machine that uses `server`, and has a right program.
fn machine(server: &str) -> Machine {
    let machine = Machine::new(server);
    machine.write("k.vliw", &adding("", 1).program);
    machine
}

#[test]
fn submit_gets_its_name_after_replies_that_were_lost() {
    let database = Database::sqlite();
    let server = serve(&database, "");
    let mut mishaps = vec![Some((504, "<h1>Gateway Time-out</h1>".to_owned())), None];
    let address = proxy(&server, move |_, _, pass_on| {
        let reply = pass_on();
        mishaps.pop().unwrap_or(Some(reply))
    });
    let home = machine(&address);
    home.assert_cannot_submit("k.vliw --task vliw-add --name ann", "safe to repeat");
    assert_eq!(refusal(server.client.claim("ann")), "409 name-taken");
    home.assert_cannot_submit("k.vliw --task vliw-add --name ann", "though its proxy answers");
    assert_eq!(home.submit("k.vliw --task vliw-add --name Ann", 0)["accepted"], true);

    // A claim that is refused leaves nothing behind.
    server.join("bob");
    home.assert_cannot_submit("k.vliw --task vliw-add --name bob", "is taken");
    let kept: Value = serde_json::from_str(&home.read("tokens.json")).unwrap();
    assert_eq!((kept["tokens"].as_array().unwrap().len(), kept.get("claims")), (1, None));
}

#[test]
fn an_unanswered_claim_that_was_kept_is_taken_up() {
    let database = Database::sqlite();
    let server = serve(&database, "");
    server.client.claim_with("ann", include_str!("frozen/token.txt").trim()).unwrap();
    let address = server.client.address();
    let home = machine(address);
    let kept = include_str!("frozen/tokens-v1-claims.json").replace("https://lab.example.org/", address);
    home.write("tokens.json", &kept);
    assert_eq!(home.submit("k.vliw --task vliw-add --name ann", 0)["accepted"], true);
}

#[test]
fn submit_claims_on_an_older_server_and_names_a_proxys_limit() {
    let database = Database::sqlite();
    let server = serve(&database, "");
    let mut is_limited = true;
    let address = proxy(&server, move |request, body, pass_on| {
        Some(if request.starts_with("POST /api/v1/names") && body.contains("\"token\"") {
            (400, r#"{"code": "malformed", "error": "unknown field `token`"}"#.to_owned())
        } else if request.starts_with("POST /api/v1/entries") && std::mem::take(&mut is_limited) {
            (413, "<h1>Request Entity Too Large</h1>".to_owned())
        } else {
            pass_on()
        })
    });
    let home = machine(&address);
    home.assert_cannot_submit(
        "k.vliw --task vliw-add --name ann",
        "a proxy that refuses a request this large",
    );
    assert_eq!(home.submit("k.vliw --task vliw-add --name ann", 0)["accepted"], true);
}
