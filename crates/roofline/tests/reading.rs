//! What people bring: configurations, and typed quantities.

use cyclelab_roofline::Unit::{
    self, Bytes, BytesPerSecond, Count, Flops, FlopsPerByte, Ratio, Seconds, TokensPerSecond,
};
use cyclelab_roofline::{Model, Scenario, Symbols, Term, read_quantity, readings};

const LLAMA: &str = r#"{"model_type": "llama", "hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32,
  "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256, "max_position_embeddings": 8192, "rope_scaling": {"factor": 8.0}}"#;
const GPT2: &str = r#"{"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "n_inner": null, "n_positions": 1024, "vocab_size": 50257}"#;
const BERT: &str = r#"{"model_type": "bert", "hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12,
  "num_attention_heads": 12, "max_position_embeddings": 512, "type_vocab_size": 2, "vocab_size": 30522}"#;

fn read(text: &str) -> Result<Model, String> {
    Model::from_config("config.json", text.into())
}

fn llama_with(fields: &str) -> String {
    format!("{}, {fields}}}", &LLAMA[..LLAMA.len() - 1])
}

#[test]
fn a_config_gives_the_librarys_model_however_it_was_saved() {
    let mixtral = llama_with(
        r#""model_type": "mixtral", "vocab_size": 32000, "max_position_embeddings": 32768, "num_local_experts": 8, "num_experts_per_tok": 2"#,
    );
    for (text, name) in
        [(LLAMA, "llama-3-8b"), (GPT2, "gpt2"), (BERT, "bert-base"), (&mixtral, "mixtral-8x7b")]
    {
        let expected = Ok(Model { name: "config.json".into(), ..Model::find(name).unwrap() });
        assert_eq!(read(text), expected);
        let shouted = text.to_uppercase().replace("NULL", "null");
        assert_eq!(read(&format!("\u{FEFF}{},}}\r\n", &shouted[..text.len() - 1])), expected);
    }
}

#[test]
fn each_option_changes_the_count_by_what_it_adds() {
    let count = |text: &str| {
        Symbols::new(&Scenario { model: read(text).unwrap(), ..Scenario::default() }).parameters.value
    };
    let cases = [
        (r#""tie_word_embeddings": true"#, -128_256 * 4096),
        (r#""head_dim": 64"#, -32 * 2 * 4096 * 64 * 40),
        (r#""num_key_value_heads": 32"#, 32 * 2 * 4096 * 128 * 24),
        (r#""attention_bias": true"#, 32 * (4096 + 2 * 1024 + 4096)),
        (r#""mlp_bias": true"#, 32 * (2 * 14_336 + 4096)),
    ];
    for (field, change) in cases {
        assert_eq!(count(&llama_with(field)) - count(LLAMA), f64::from(change), "{field}");
    }
}

#[test]
fn what_is_missing_or_unknown_is_named() {
    let cases = [
        (LLAMA.replace("intermediate_size", "ffn"), "config.json: `intermediate_size` is missing"),
        (LLAMA.replace("model_type", "kind"), "`model_type` is missing"),
        (LLAMA.replace("llama", "rwkv"), "the architecture `rwkv` is not known"),
        (LLAMA.replace("llama", "mixtral"), "`num_local_experts` is missing"),
        (BERT.replace("type_vocab_size", "types"), "`type_vocab_size` is missing"),
        (LLAMA.replace("4096", "0"), "`hidden_size` must be a whole number"),
        (LLAMA.replace("4096", "4100"), "not a multiple of `num_attention_heads`"),
        (LLAMA.replace(": 8,", ": [8],"), "not `a list or an object`"),
        (LLAMA.replace(": 8,", ": 5,"), "cannot share 5"),
        (LLAMA.replace("128256,", "128256"), "config.json:2: expected"),
    ];
    for (text, message) in cases {
        let error = read(&text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_quantity_reads_as_on_a_whiteboard() {
    let cases: &[(&str, Unit, f64)] = &[
        ("131072B", Bytes, 131_072.0),
        ("2*32*8*128*2B", Bytes, 131_072.0),
        ("70 B * 2 bytes", Bytes, 140e9),
        ("2 * 8.03 B * 2000", Flops, 32.12e12),
        ("3.35e12B/s", BytesPerSecond, 3.35e12),
        ("3.35 TBps", BytesPerSecond, 3.35e12),
        ("3.35·10¹² × 10⁻³", Count, 3.35e9),
        ("max(4.8, 2) ms", Seconds, 0.0048),
        ("floor(min(1,500 GB, 2 TB) / 7 GB) + ceil(0.5)", Count, 215.0),
        ("(1 + 2) ms", Seconds, 0.003),
        ("2*70e9/3.35e12", Seconds, 140.0 / 3350.0),
        ("42 ms", Seconds, 0.042),
        ("1,5 GB", Bytes, 1.5e9),
        ("16 GiB", Bytes, 17_179_869_184.0),
        ("1,500 MB", Bytes, 1.5e9),
        ("0,125s", Seconds, 0.125),
        ("1.234,5", Count, 1234.5),
        ("1,234.5", Count, 1234.5),
        ("1.500", Count, 1.5),
        ("8 030 261 248", Count, 8_030_261_248.0),
        ("16 GB / 2 TB/s", Seconds, 0.008),
        ("70B x 2 bytes ÷ 3.35e12", Seconds, 140.0 / 3350.0),
        ("140 GB / 3.35e12", Seconds, 140.0 / 3350.0),
        ("8 B", Count, 8e9),
        ("8 B", Bytes, 8.0),
        ("1/8 ms", Seconds, 0.000_125),
        ("32 / 16 ms", TokensPerSecond, 2000.0),
        ("2k tokens/s", TokensPerSecond, 2000.0),
        ("2000/s", TokensPerSecond, 2000.0),
        ("128 KiB per token", Bytes, 131_072.0),
        ("2^17 bytes", Bytes, 131_072.0),
        ("3.35 × 10**12", BytesPerSecond, 3.35e12),
        ("8 Gbit/s", BytesPerSecond, 1e9),
        ("2(3+4)*10^-3", Seconds, 0.014),
        ("16e9/2e12 ≈ 8 MS", Seconds, 0.008),
        ("~ 5µs + 20 us", Seconds, 25e-6),
        ("8.6 GFLOPs", Flops, 8.6e9),
        ("295 flops/byte", FlopsPerByte, 295.0),
        ("about 3.5x", Ratio, 3.5),
        ("9,719 calls.", Count, 9719.0),
        ("80 GB * 90%", Bytes, 72e9),
        ("1.5 min", Seconds, 90.0),
        ("2B * 2048 * 4096", Bytes, 16_777_216.0),
        ("2Bx2048x4096", Bytes, 16_777_216.0),
        ("0.5 B * 8e9", Bytes, 4e9),
        ("4B * 1e8 * 2 / 2 TB/s", Seconds, 0.0004),
        ("2B/param * 8B params", Bytes, 16e9),
        ("2B * 8B", Bytes, 16e9),
        ("4B * 2B", Bytes, 8e9),
        ("4B * 2 bytes / 2 TB/s", Seconds, 0.004),
        ("2 * 4B * 1000", Flops, 8e12),
        ("2 * 2B + 500M", Count, 4.5e9),
        ("(80 GB - 8e9 * 2B) / 0.5 GB", Count, 128.0),
        ("4096 * 2 + 4096 * 2B", Bytes, 16_384.0),
        ("129 t/s", TokensPerSecond, 129.0),
        ("129 T/S", TokensPerSecond, 129.0),
        ("129 tps", TokensPerSecond, 129.0),
        ("2.1k t/s", TokensPerSecond, 2100.0),
        ("2.1ktok/sec", TokensPerSecond, 2100.0),
        ("129 tokens a second", TokensPerSecond, 129.0),
        ("3.35T / 16.75G", TokensPerSecond, 200.0),
        ("3.35T/s", BytesPerSecond, 3.35e12),
        ("8 ms/t", Seconds, 0.008),
        ("5 m", Seconds, 300.0),
        ("64 layers", Count, 64.0),
        ("1 GPU", Count, 1.0),
        ("2 H100s", Count, 2.0),
        ("128 all-reduces", Count, 128.0),
        ("250,000 launches", Count, 250_000.0),
        ("2 * 32 layers * 8 KV heads * 128 * 2 bytes", Bytes, 131_072.0),
        ("25 GB per GPU", Bytes, 25e9),
        ("12.9B active params", Count, 12.9e9),
        ("295 FLOPs a byte", FlopsPerByte, 295.0),
        ("14.8 times faster", Ratio, 14.8),
    ];
    for &(typed, unit, value) in cases {
        let read = read_quantity(typed, unit).unwrap_or_else(|cause| panic!("{typed}: {cause}"));
        assert!((read / value - 1.0).abs() < 1e-12, "{typed} is {read}");
    }
}

#[test]
fn a_questions_symbols_stand_for_their_values() {
    let givens = [("L", 32.0), ("K", 8.0), ("H", 128.0), ("q", 2.0), ("B", 16.0), ("T", 1024.0), ("P", 8e9)]
        .into_iter()
        .chain([("C_16", 1e15), ("W", 2e12), ("w₂", 0.5), ("x", 1e8), ("weights", 16e9)])
        .map(|(symbol, value)| Term::given(symbol, "", value, Count))
        .collect::<Vec<_>>();
    let cases: &[(&str, Unit, f64)] = &[
        ("2*L*K*H*q", Bytes, 131_072.0),
        ("2LKHq", Bytes, 131_072.0),
        ("2 L K H q bytes", Bytes, 131_072.0),
        ("2xLxKxHxq", Bytes, 131_072.0),
        ("2*l*k*h*q", Bytes, 131_072.0),
        ("2 × L × K × H × 2B", Bytes, 131_072.0),
        ("B*T*128 KiB", Bytes, 2_147_483_648.0),
        ("2P/C16", Seconds, 16e-6),
        ("2BP / C_16", Seconds, 256e-6),
        ("P*w2/W", Seconds, 0.002),
        ("P/2KH", Count, 3_906_250.0),
        ("4T²H", Flops, 536_870_912.0),
        ("2 x 4 x x / W", Seconds, 0.0004),
        ("weights + 2 GB", Bytes, 18e9),
        ("32 GB / B", Bytes, 2e9),
        ("2 KB", Bytes, 2000.0),
        ("2K", Count, 2000.0),
        ("8B", Count, 8e9),
        ("295 FLOP/B", FlopsPerByte, 295.0),
        ("129 t/s", TokensPerSecond, 129.0),
    ];
    for &(typed, unit, value) in cases {
        let read = readings(typed, unit, &givens).unwrap_or_else(|cause| panic!("{typed}: {cause}"))[0];
        assert!((read / value - 1.0).abs() < 1e-12, "{typed} is {read}");
    }
    assert_eq!(readings("2B * 3", Bytes, &givens), Ok(vec![6.0, 6e9, 96.0]));
    // A letter that the question does not give is not taken for a prefix, nor for its capital.
    for typed in ["P / M", "2 * M", "P * w"] {
        let error = readings(typed, Bytes, &givens).unwrap_err();
        assert!(error.contains("nor a symbol that is given"), "{typed}");
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    let nested = "(".repeat(70);
    let cases = [
        ("", "type a number"),
        ("16 GB", "that is a size, where a time is wanted"),
        ("129 tps", "that is a rate, where a time is wanted"),
        ("3 parsecs", "`parsecs` is not a unit"),
        ("16e9/3.35e12 + 2 ms", "give each term its unit"),
        ("max(1,2)", "a space after the comma"),
        ("2 *", "missing at the end"),
        ("(1", "not closed"),
        ("1)", "out of place"),
        ("1 2", "side by side"),
        ("1..2", "not a number"),
        ("1e", "`e` is not a unit"),
        ("1/0", "divides by zero"),
        (&nested, "nested more than 64"),
    ];
    for (typed, message) in cases {
        let error = read_quantity(typed, Seconds).unwrap_err();
        assert!(error.contains(message), "{typed}: {error}");
    }
}
