//! Makes a symbolic size readable. PyTorch stores one as SymPy's constructors: `Mul(Integer(8), Symbol('s0'))`.

const DEEPEST: usize = 32;

/// The size as a person would write it, such as `8*s0`. Text in any other form is given back as it is.
pub(super) fn readable(stored: &str) -> String {
    written(stored, 0).unwrap_or_else(|| stored.to_owned())
}

fn written(call: &str, depth: usize) -> Option<String> {
    let (head, inside) = call.trim().strip_suffix(')').filter(|_| depth < DEEPEST)?.split_once('(')?;
    let arguments = split_arguments(inside);
    match head {
        "Symbol" => return Some(arguments.first()?.trim_matches('\'').to_owned()),
        "Integer" => return Some(inside.to_owned()),
        _ => {}
    }
    let parts: Vec<_> = arguments.iter().map(|it| written(it, depth + 1)).collect::<Option<_>>()?;
    let joined = |sign: &str, weaker: &[char]| {
        let bracketed =
            |part: &String| if part.contains(weaker) { format!("({part})") } else { part.clone() };
        Vec::from_iter(parts.iter().map(bracketed)).join(sign)
    };
    Some(match head {
        "Add" => parts.join(" + ").replace("+ -", "- "),
        "Mul" => joined("*", &[' ', '/', '%']),
        "Pow" | "PowByNatural" => joined("**", &[' ', '/', '%', '*']),
        "FloorDiv" | "CleanDiv" => joined("//", &[' ', '/', '%', '*']),
        "Mod" | "PythonMod" => joined("%", &[' ', '/', '%', '*']),
        function => format!("{}({})", function.to_lowercase(), parts.join(", ")),
    })
}

/// Splits at the commas that are not inside brackets.
fn split_arguments(inside: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends_argument = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    inside.split(ends_argument).collect()
}

#[test]
fn sizes_read_as_people_write_them() {
    let cases = [
        ("Symbol('s72', positive=True, integer=True)", "s72"),
        ("Add(Mul(Integer(2), Symbol('s0')), Integer(-1))", "2*s0 - 1"),
        ("Mul(Integer(4), Add(Symbol('s0'), Integer(1)))", "4*(s0 + 1)"),
        ("FloorDiv(Add(Symbol('s0'), Integer(1)), Integer(2))", "(s0 + 1)//2"),
        ("Min(Integer(32), Symbol('s0'))", "min(32, s0)"),
        ("2*s0", "2*s0"),
    ];
    for (stored, text) in cases {
        assert_eq!(readable(stored), text);
    }
}
