//! What a request's body may cost the server before it is refused.

use cyclelab_formats::api::MAX_SENT_BYTES;

use crate::*;

on_both_databases!(a_stranger_is_refused_before_the_body_is_read, uploads_share_a_budget);

fn a_stranger_is_refused_before_the_body_is_read(database: &Database) {
    let server = serve(database, "");
    enter(&server.join("ann"), &adding("ann", 1));
    let bob = format!("Authorization: Bearer {}", server.claim("bob"));
    for (request, header, expected) in [
        ("POST /api/v1/entries", "Accept: */*", 401),
        ("POST /api/v1/entries", "Authorization: Bearer unknown", 401),
        ("PATCH /api/v1/entries/1", "Accept: */*", 401),
        ("PATCH /api/v1/entries/1", &bob, 403),
        ("POST /api/v1/nothing", "Accept: */*", 404),
        ("GET /api/v1/boards", "Accept: */*", 200),
    ] {
        let head = [&format!("{request} HTTP/1.1"), "Host: localhost", header, "Content-Length: 1000000"];
        assert_eq!(status(&begin_request(&server, &head), PATIENCE), Some(expected), "{request}, {header}");
    }
    // A client that sends it all before it reads still hears why.
    let large = vec![b' '; MAX_SENT_BYTES];
    assert_eq!(refusal(server.client.call::<Entry>("POST", "entries", &[], &large)), "401 no-token");
}

/// Sends all but the last byte of the largest body: a submission if there is a token, or else a link.
fn hold(server: &Server, token: Option<&str>, address: u8) -> TcpStream {
    let request = format!("POST /api/v1/{} HTTP/1.1", if token.is_some() { "entries" } else { "links" });
    let length = format!("Content-Length: {MAX_SENT_BYTES}");
    let forwarded = format!("X-Forwarded-For: 192.0.2.{address}");
    let bearer = token.map(|token| format!("Authorization: Bearer {token}"));
    let mut head = vec![&request, "Host: localhost", &length, &forwarded];
    head.extend(bearer.as_deref());
    let mut stream = begin_request(server, &head);
    stream.write_all(&vec![b' '; MAX_SENT_BYTES - 1]).unwrap();
    stream
}

fn assert_one_is_refused(held: &[TcpStream]) {
    let answer = eventually(|| held.iter().find_map(|stream| status(stream, Duration::from_millis(1))));
    assert_eq!(answer, 503);
}

fn uploads_share_a_budget(database: &Database) {
    let server = serve(database, "--behind-proxy");
    let token = |name: &str| server.claim(name);
    let submit_large = |token: &str, name: &str| {
        let mut json = serde_json::to_vec(&adding(name, 1)).unwrap();
        json.resize(2 << 20, b' ');
        server.sign_in(token).call::<Entry>("POST", "entries", &[], &json)
    };

    // Neither one name nor all those with no token can shut out the others.
    let ann = token("ann");
    let of_ann = [1, 2, 3].map(|address| hold(&server, Some(&ann), address));
    assert_one_is_refused(&of_ann);
    let anonymous = [4, 5, 6].map(|address| hold(&server, None, address));
    assert_one_is_refused(&anonymous);
    submit_large(&token("bob"), "bob").unwrap();
    drop((of_ann, anonymous));
    eventually(|| submit_large(&ann, "ann").ok());

    let tokens = Vec::from_iter((0..9).map(|index| token(&format!("n{index}"))));
    let of_one_address = Vec::from_iter(tokens[..5].iter().map(|token| hold(&server, Some(token), 1)));
    assert_one_is_refused(&of_one_address);
    drop(of_one_address);

    let of_all =
        Vec::from_iter(tokens.iter().zip(10..).map(|(token, address)| hold(&server, Some(token), address)));
    assert_one_is_refused(&of_all);
    // A small entry needs none of the budget.
    assert_eq!(enter(&server.join("cy"), &adding("cy", 1)).cycles, Some(FASTEST + 1));
}
