//! Sizes, rates, the queue, and what one check may use.

use cyclelab_formats::api::{Health, Identity, MAX_SENT_BYTES, MAX_SUBMISSION_BYTES, State};
use miniz_oxide::deflate::compress_to_vec_zlib;

use crate::*;

on_both_databases!(
    sizes_hold_from_both_sides,
    rates_and_the_queue_say_when_to_come_back,
    a_check_has_limits_of_memory_and_time
);

fn sizes_hold_from_both_sides(database: &Database) {
    let server = serve(database, "--name-quota 1");
    let client = server.join("ann");
    let padded = |size: usize| {
        let mut json = serde_json::to_vec(&adding("ann", 1)).unwrap();
        json.resize(size, b' ');
        json
    };
    let post = |encoding: &str, body: &[u8]| {
        client.call::<Entry>("POST", "entries", &[("content-encoding", encoding)], body)
    };
    let bomb = |size| compress_to_vec_zlib(&padded(size), 1);
    for accepted in [post("identity", &padded(MAX_SENT_BYTES)), post("deflate", &bomb(MAX_SUBMISSION_BYTES))]
    {
        assert_eq!(verdict(&client, accepted.unwrap().id).state, State::Accepted);
    }
    assert_eq!(refusal(post("identity", &padded(MAX_SENT_BYTES + 1))), "413 too-large +wait");
    assert_eq!(refusal(post("deflate", &bomb(MAX_SUBMISSION_BYTES + 1))), "413 too-large +wait");
    assert_eq!(refusal(post("deflate", &bomb(5000)[..40])), "400 malformed");
    assert_eq!(refusal(post("gzip, gzip", b"")), "415 wrong-encoding");

    // The answer does not wait for a body that is said to be too large.
    let head = ["POST /api/v1/entries HTTP/1.1", "Host: localhost", "Content-Length: 9000000000"];
    assert_eq!(status(&begin_request(&server, &head), PATIENCE), Some(413));

    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = (0..1_500_000).map(|_| rng.alphanumeric()).collect();
    assert_eq!(refusal(client.submit(&submission("ann", "vliw-add", &noise))), "507 quota +wait");
}

fn rates_and_the_queue_say_when_to_come_back(database: &Database) {
    let server = serve(database, "--rate 2 --workers 0 --behind-proxy");
    let from = |client: &Client, address: &str, path: &str, body: String| {
        client.call::<serde_json::Value>("POST", path, &[("x-forwarded-for", address)], body.as_bytes())
    };
    let claim = |address, name| from(&server.client, address, "names", format!("{{\"name\": \"{name}\"}}"));
    let ann: Identity = serde_json::from_value(claim("192.0.2.1", "ann").unwrap()).unwrap();
    claim("192.0.2.1", "bob").unwrap();
    assert_eq!(refusal(claim("192.0.2.9, 192.0.2.1", "cy")), "429 rate-limit +wait");
    // A name's rate is its own, wherever it comes from.
    let submit = |address| {
        from(
            &server.sign_in(&ann.token),
            address,
            "entries",
            serde_json::to_string(&adding("ann", 1)).unwrap(),
        )
    };
    assert_eq!(
        ["192.0.2.2", "192.0.2.3"].map(|address| submit(address).unwrap()["queue_position"].as_u64()),
        [Some(1), Some(2)]
    );
    assert_eq!(refusal(submit("192.0.2.4")), "429 rate-limit +wait");

    let server = serve(database, "--queue 3 --workers 0");
    let [cy, di] = ["cy", "di"].map(|name| server.join(name));
    let id = cy.submit(&adding("cy", 1)).unwrap().id;
    assert_eq!(
        [refusal(cy.submit(&adding("cy", 2))), refusal(di.submit(&adding("di", 1)))],
        ["429 rate-limit +wait", "503 queue-full +wait"]
    );
    // It has its turn between ann's two.
    assert_eq!(cy.entry(id).unwrap().queue_position, Some(2));
    for path in ["entries/1", "entries/2"] {
        server.sign_in(&ann.token).delete(path).unwrap();
    }
    assert_eq!(
        (cy.entry(id).unwrap().queue_position, cy.get::<Health>("health").unwrap().queued),
        (Some(1), 1)
    );
}

fn a_check_has_limits_of_memory_and_time(database: &Database) {
    let server = serve(database, "--workers 1 --check-time 1 --check-memory 64");
    let client = server.join("ann");
    let refused =
        |program: &str| enter(&client, &submission("ann", "vliw-add", program)).refusal.unwrap().message;
    // It is right, and within the cycles, but 32 runs of it are 400 million vector operations.
    let divide =
        Vec::from_iter((0..6).map(|lane| format!("valu // {}, 1400, 1400", 1200 + 8 * lane))).join(" ; ");
    let setup = "load const 1500, 1900000 ; load const 1501, 1\nvalu vbroadcast 1400, 1501";
    let count = "alu - 1500, 1500, 1501 ; flow cond_jump 1500, spin";
    assert!(
        refused(&format!("{}\n{setup}\nspin:\n{divide} ; {count}", kernel("vliw-add", "pipelined")))
            .contains("more than 1 s")
    );
    if cfg!(target_os = "linux") {
        assert!(refused("idle 7000000").contains("more than 64 MB of memory"));
    }
    assert_eq!(enter(&client, &adding("ann", 1)).state, State::Accepted);
}

#[test]
fn a_local_server_takes_requests_only_from_local_pages_and_those_it_is_told_of() {
    let database = Database::sqlite();
    let from =
        |server: &Server, origin| server.client.call::<Health>("GET", "health", &[("origin", origin)], &[]);
    let local = serve(&database, "--allow-origin https://lab.example.org/");
    assert!(from(&local, "http://localhost:3000").is_ok() && from(&local, "https://lab.example.org").is_ok());
    for other in ["https://lab.example.org.example.com", "null"] {
        assert_eq!(refusal(from(&local, other)), "403 wrong-origin");
    }
    assert!(from(&serve(&database, "--host lab.example.org"), "https://example.com").is_ok());
}
