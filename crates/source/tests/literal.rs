use cyclelab_source::literal::{Reader, Result, Scalar, quote};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn as_json(text: &str) -> Result<String> {
    let mut reader = Reader::new(text);
    let json = reader.json()?;
    reader.finish().map(|()| json)
}

#[test]
fn python_and_untidy_json_read_as_json() {
    let cases = [
        ("[{'a': ('b', 1,), 7: None},]", r#"[{"a":["b",1],"7":null}]"#),
        ("\u{FEFF}[True,\u{A0}FALSE, # why\r\n\t0x1F, -1_000, 2.0]", "[true,false,31,-1000,2.0]"),
        ("```json\n[1]\n```\n", "[1]"),
        ("defaultdict(<class 'list'>, {'a': [np.int64(5)]})", r#"{"a":[5]}"#),
        (r#"["\ud83d\ude00\x41", 'it\'s']"#, r#"["😀A","it's"]"#),
    ];
    for (text, json) in cases {
        assert_eq!(as_json(text).as_deref(), Ok(json));
    }
}

#[test]
fn huge_integers_keep_their_sign_and_low_word() {
    let read = |text| Reader::new(text).scalar().unwrap().integer().unwrap();
    assert_eq!(read("1180591620717411303427") as u32, 3);
    assert_eq!(read("-1180591620717411303427") as i32, -3);
    assert!(read("-1180591620717411303427") < -(1 << 61));
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let cases = [
        ("[1,\n 2 3]", "f:2: expected `,` or `]`, found `3`", false),
        ("[1, oops]", "f:1: expected a value, found `oops`", false),
        ("[1, tr", "f:1: expected a value, found `tr`", true),
        ("{\"a", "f:1: expected a closing quote, but the text ends", true),
        (&"[".repeat(65), "f:1: nested more than 64 deep", false),
    ];
    for (text, message, is_cut_off) in cases {
        let error = as_json(text).unwrap_err();
        assert_eq!(
            (error.diagnostic("f", text).to_string().as_str(), error.is_cut_off),
            (message, is_cut_off)
        );
    }
    assert!(as_json(&("[".repeat(64) + &"]".repeat(64))).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn quoted_text_reads_back(text in any::<String>()) {
        let quoted = quote(&text);
        prop_assert_eq!(Reader::new(&quoted).scalar(), Ok(Scalar::Text(text.into())));
    }

    #[test]
    fn noise_is_read_or_refused_at_a_real_place(text in r#"([\[\](){},:'"\\#é 0-9xu-]|np\.i|None){0,16}"#) {
        match as_json(&text) {
            Ok(json) => prop_assert_eq!(as_json(&json), Ok(json)),
            Err(error) => prop_assert!(error.diagnostic("f", &text).places[0].columns.is_some()),
        }
    }
}

#[test]
fn the_quick_path_for_a_slot_reads_what_the_general_one_does_or_nothing() {
    let slot = r#"["a b", 12,0, 123456789012345678]"#;
    let changed = (0..slot.len()).flat_map(|at| {
        ["", "\"", "\\", ",", " ", "-", "9", ".", "]", "é", "\n"]
            .map(|it| format!("{}{it}{}", &slot[..at], &slot[at + 1..]))
    });
    let mut taken = 0;
    for text in changed.chain([slot.replace(']', "9]"), slot.replace(']', ",1,1]")]) {
        let (mut quick, mut general, mut numbers) = (Reader::new(&text), Reader::new(&text), [0; 4]);
        let start = quick.offset();
        let Some((word, count)) = quick.word_and_numbers(&mut numbers) else {
            assert_eq!(quick.offset(), start);
            continue;
        };
        let numbers: String = numbers[..count].iter().map(|number| format!(",{number}")).collect();
        assert_eq!(
            (general.json(), general.consumed()),
            (Ok(format!("[\"{word}\"{numbers}]")), quick.consumed()),
            "{text}"
        );
        taken += 1;
    }
    assert!(taken > 30);
}
