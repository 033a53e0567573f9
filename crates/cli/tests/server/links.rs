//! Short links.

use cyclelab_formats::{Project, link};
use cyclelab_machine::Setup;
use cyclelab_source::File;
use cyclelab_testbed::OPERATOR_TOKEN;

use crate::*;

on_both_databases!(a_short_link_never_changes_and_reaches_no_entry);

fn a_short_link_never_changes_and_reaches_no_entry(database: &Database) {
    let server = serve(database, "--link-quota 1");
    let (client, ann, mut rng) = (&server.client, server.join("ann"), fastrand::Rng::with_seed(3));
    let mut noisy = |length| {
        let text: String = (0..length).map(|_| rng.alphanumeric()).collect();
        link::encode_annotated(
            &Project::new(Setup::new("tree-walk"), vec![File::from_text("k.vliw", text)]),
            link::Annotations {
                range: Some(3..9),
                markers: vec![cyclelab_trace::Moment { time: 4, label: "m".into() }],
            },
        )
        .unwrap()
    };
    let (first, second) = (noisy(600_000), noisy(600_000));
    let id = client.shorten(first.clone()).unwrap();
    assert_eq!(client.shorten(format!("https://example.org/{first}.")).unwrap(), id);
    assert_eq!(refusal(client.shorten(second.clone())), "507 quota +wait");
    assert_eq!(refusal(client.shorten(noisy(2_200_000))), "413 too-large +wait");
    assert_eq!(refusal(client.shorten("#/l/1".into())), "422 invalid");
    assert_eq!(refusal(client.send::<()>("PUT", &format!("links/{id}"), &second)), "405 wrong-method");
    assert_eq!(serve(database, "").client.lengthen(&id).unwrap(), first);

    let entry = enter(&ann, &adding("ann", 1)).id;
    for guess in
        [format!("{entry}"), format!("..%2Fentries%2F{entry}%2Fsource"), "%00".into(), id[..23].into()]
    {
        assert_eq!(refusal(ann.lengthen(&guess)), "404 not-found");
    }

    assert_eq!(refusal(ann.delete(&format!("links/{id}"))), "403 not-yours");
    server.sign_in(OPERATOR_TOKEN).delete(&format!("links/{id}")).unwrap();
    assert_eq!([refusal(client.lengthen(&id)), refusal(client.shorten(first))], ["410 removed"; 2]);
    assert!(client.shorten(second).is_ok() && !server.log().contains(&id));
}
