//! Programs that would exhaust the stack, the memory or a person's patience are refused, with their limit.

use cyclelab_source::File;

use crate::{build, build_with, host, on_small_stack, output_of};

/// `core` inside `depth` pairs of `before` and `after`.
fn nest(before: &str, core: &str, after: &str, depth: usize) -> String {
    format!("{}{core}{}", before.repeat(depth), after.repeat(depth))
}

/// A line for each number from 1 to `count`, in which `#` is that number and `@` the one before.
fn chain(line: &str, count: usize) -> String {
    (1..=count)
        .map(|at| line.replace('#', &at.to_string()).replace('@', &(at - 1).to_string()) + "\n")
        .collect()
}

fn in_main(statements: &str) -> String {
    let start = "int id(int x) { return x; }\nint main() { int x = 0, a[1] = {};";
    format!("{start} {statements}; printf(\"%d\", x); }}")
}

/// Programs that nest `depth` deep, each in its own way, and print 0.
fn nested_programs(depth: usize) -> Vec<String> {
    let expressions = [
        nest("(", "x", ")", depth),
        nest("- ", "x", "", depth),
        nest("(int)", "x", "", depth),
        nest("int(", "x", ")", depth),
        nest("id(", "x", ")", depth),
        nest("max(x, ", "x", ")", depth),
        nest("*new int(", "x", ")", depth.div_ceil(2)),
        nest("int2{x, ", "x", "}.y", depth),
        nest("(&id)(", "x", ")", depth),
        nest("a[", "x", "]", depth),
        nest("x = ", "x", "", depth),
        nest("x ? x : ", "x", "", depth),
        nest("x || x && x | x ^ x & x == x < x << x + x * (", "x", ")", depth.div_ceil(8)),
        nest("[&] { return ", "x", "; }()", depth.div_ceil(3)),
        nest("sizeof(char[", "1", "])", depth.div_ceil(4)) + " - 1",
        nest("decltype(", "x", ")(0)", depth.div_ceil(3)),
    ];
    let statements = [
        nest("{", "", "}", depth),
        nest("if (x) x++; else ", "x = 0", "", depth),
        nest("for (; x;) {", "", "}", depth),
        nest("switch (x) { case 1: ", "", ";}", depth),
        nest("struct { ", "int x", "; } y", depth),
        format!("int y = {}", nest("{", "0", "}", depth)),
    ];
    let mut programs = Vec::from_iter(
        expressions.map(|value| format!("x = {value}")).into_iter().chain(statements).map(|it| in_main(&it)),
    );
    let recursive = "template <int N> struct Down { static const int value = Down<N - 1>::value; };
        template <> struct Down<0> { static const int value = 0; };";
    programs.push(format!("{recursive}\n{}", in_main(&format!("x = Down<{}>::value", depth / 2))));
    let deduced =
        "template <int N> auto down() { if constexpr (N == 0) return 0; else return down<N - 1>(); }";
    programs.push(format!("{deduced}\n{}", in_main(&format!("x = down<{}>()", depth / 4))));
    programs.push(nest("namespace a { ", "", "}", depth) + &in_main(""));
    programs.push(format!("#define SAME(x) x\n{}", in_main(&nest("SAME(", "x", ")", depth))));
    programs
}

#[track_caller]
fn assert_refused(text: &str, headers: &[File]) {
    let start = String::from_iter(text.chars().take(160));
    let errors = build_with(text, headers).err().unwrap_or_else(|| panic!("this builds: {start}"));
    let states_limit =
        errors[0].code == "limit" && errors[0].message.contains(|letter: char| letter.is_ascii_digit());
    assert!(states_limit && errors[0].place().is_some(), "{:?} for {start}", errors[0]);
}

#[test]
fn ordinary_nesting_runs() {
    on_small_stack(|| {
        nested_programs(30).iter().for_each(|text| assert_eq!(output_of(build(text)), "0", "{text}"));
    });
}

#[test]
fn deep_nesting_is_refused() {
    on_small_stack(|| nested_programs(2000).iter().for_each(|text| assert_refused(text, &[])));
}

#[test]
fn flat_text_cannot_make_a_deep_tree() {
    on_small_stack(|| {
        let cases = chain("case #:", 120);
        let labels = chain("goto l#;", 200) + &chain("l#:;", 200);
        for statements in [
            nest("", "x", " + x", 2000),
            nest("(", "x", &format!("{})", " + x".repeat(200)), 20),
            format!("struct L {{ L* next; }} l; {}", nest("", "l.next", "->next", 2000)),
            nest("switch (x) { case 0: ", "", &format!("{cases};}}"), 20),
            labels,
            format!("int {} p", "*".repeat(2000)),
            format!("int p{}", "[1]".repeat(2000)),
            format!("auto p0 = x; {}", chain("auto p# = &p@;", 2000)),
            format!("typedef int T0; {}", chain("typedef T@ (*T#)(T@, T@);", 2000)),
            format!("struct S0 {{}}; {}", chain("struct S# { S@ inner; };", 2000)),
        ] {
            assert_refused(&in_main(&statements), &[]);
        }
    });
}

#[test]
fn what_multiplies_is_refused() {
    on_small_stack(|| {
        let doubling = |first: &str, line: &str, last: &str| {
            format!("{first}\n{}{last}", chain(line, 27).replace('$', "#"))
        };
        for text in [
            doubling("#define M0", "$define M# M@ M@ M@", "M27"),
            format!("#define TWICE(x) x x\n{}", nest("TWICE(", "1", ")", 40)),
            format!("#define JOIN(x) x##x\n#define TWICE(x) JOIN(x)\n{}", nest("TWICE(", "a", ")", 40)),
            format!("#define TEXT(x) #x\n#define QUOTE(x) TEXT(x)\n{}", nest("QUOTE(", "\\", ")", 40)),
            doubling("struct S0 { char x = 1; };", "struct S# { S@ a, b; };", "int main() { static S27 s; }"),
            "template <int N> void f() { f<N + 1>(); }\nint main() { f<0>(); }".to_owned(),
            "template <class T> void f(T x) { f(&x); }\nint main() { f(0); }".to_owned(),
            "template <long N> struct S { S<2 * N + 1>* a; S<2 * N + 2>* b; };\nint main() { S<1> s; }"
                .to_owned(),
            format!(
                "constexpr int spin() {{ for (;;); return 0; }}\n{}",
                in_main(&"x = spin();".repeat(1000))
            ),
            "x".repeat(1000),
            in_main("static char large[1 << 20][1 << 20]"),
        ] {
            assert_refused(&text, &[]);
        }
    });
}

#[test]
fn headers_that_include_one_another_are_refused() {
    on_small_stack(|| {
        assert_refused("#include \"test.cu\"", &[]);
        let including_next =
            |at: usize| File::from_text(format!("{at}.h"), format!("#include \"{}.h\"\n", at + 1).repeat(4));
        let headers = Vec::from_iter((0..25).map(including_next).chain([File::from_text("25.h", "")]));
        assert_refused("#include \"0.h\"", &headers);
    });
}

#[test]
fn a_long_loop_counts_for_more_than_a_short_one() {
    let ending = |body: &str| {
        let (program, _) =
            build(&in_main(&format!("for (int i = 0; i < 500; i++) {{ {body} }}"))).ok().unwrap();
        host::run(&program, 1000).1.map_err(|error| error.code)
    };
    assert_eq!(ending("x++;"), Ok(0));
    assert_eq!(ending(&"x++;".repeat(500)), Err("cycle-limit"));
    assert_eq!(ending("char zeros[1 << 16] = {};"), Err("cycle-limit"));
}
