//! Seeded random functions, run both as kernels and by the host's interpreter. That walks the program one thread at
//! a time, and has nothing of the compiler or of the warps in it.
//!
//! `CYCLELAB_SEEDS` sets how many are tried.

use cyclelab_cuda::Ending;
use fastrand::Rng;

const INTEGER_TYPES: &[&str] = &["int", "unsigned", "short", "unsigned char", "long long"];
const DIVISIONS_AND_SHIFTS: &[&str] = &["/", "%", ">>", "<<"];
const OTHER_OPERATORS: &[&str] = &["+", "+", "-", "*", "^", "&", "|"];

struct Writer {
    random: Rng,
    /// The counters of the loops that are open.
    counters: Vec<String>,
    may_call: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choice(choices).unwrap()
    }

    fn place(&mut self, depth: u32) -> String {
        match self.random.u8(..10) {
            0 => format!("small[{}]", self.random.u8(..4)),
            1 if !self.counters.is_empty() => format!("small[{} & 3]", self.counters.last().unwrap()),
            2 if depth > 0 => {
                format!("{}[({}) & 3]", self.pick(&["table", "memory", "tile"]), self.number(depth - 1))
            }
            3 => format!("{}[{}]", self.pick(&["memory", "tile"]), self.random.u8(..4)),
            4 => self.pick(&["pair.x", "pair.y", "wide", "narrow", "*either"]).to_owned(),
            _ => self.pick(&["a", "b", "c"]).to_owned(),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let number = |this: &mut Self| this.number(depth - 1);
        match self.random.u8(..if depth == 0 { 4 } else { 14 }) {
            0 => format!("{}", self.random.i32(-3..9)),
            1 => self.random.choice(&self.counters).map_or("t", String::as_str).to_owned(),
            2 | 3 => self.place(depth),
            4 => format!("({} ? {} : {})", self.condition(depth - 1), number(self), number(self)),
            5 => format!("({} {} {})", number(self), self.pick(DIVISIONS_AND_SHIFTS), self.random.u8(1..9)),
            6 => format!("({})({})", self.pick(INTEGER_TYPES), number(self)),
            7 => self.condition(depth - 1),
            _ => format!("({} {} {})", number(self), self.pick(OTHER_OPERATORS), number(self)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let inner = |this: &mut Self| this.condition(depth - 1);
        match self.random.u8(..5) {
            0 if depth > 0 => format!("({} {} {})", inner(self), self.pick(&["&&", "||"]), inner(self)),
            1 | 2 => format!("(({} & {}) == 0)", self.number(depth), self.random.u8(1..4)),
            _ => format!("({} {} {})", self.number(depth), self.pick(&["<", ">=", "!="]), self.number(0)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements = String::from_iter((0..self.random.u8(1..4)).map(|_| self.statement(depth) + "\n"));
        format!("{{\n{statements}}}")
    }

    fn repeated(&mut self, depth: u32) -> String {
        let counter = format!("i{}", self.counters.len());
        // A loop's end is a constant, differs between lanes, or is read again in each turn.
        let end = self.pick(&["0", "3", "t % 11", "t % 4", "limit", "(int)(a & 3)"]);
        let pragma = self.pick(&["", "", "#pragma unroll 1\n", "#pragma unroll 2\n"]);
        self.counters.push(counter.clone());
        let body = self.block(depth);
        self.counters.pop();
        match self.random.u8(..5) {
            0 => format!("{{ int {counter} = 0; do {body} while (++{counter} < {end}); }}"),
            1 => format!("{{ int {counter} = 0; while ({counter}++ < {end}) {body} }}"),
            2 => format!("{pragma}for (int {counter} = {end}; {counter} > 0; {counter}--, c += 2) {body}"),
            3 => format!("{pragma}for (unsigned {counter} = 0; {counter} < {end}; {counter}++) {body}"),
            _ => format!(
                "{pragma}for (int {counter} = 0; {counter} < {end}; {counter} += {}) {body}",
                self.random.u8(1..3)
            ),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 8 } else { 16 }) {
            0 if !self.counters.is_empty() => {
                format!("if ({}) {};", self.condition(1), self.pick(&["break", "continue"]))
            }
            1 if self.random.bool() => {
                format!("if ({} && {}) return {};", self.condition(1), self.condition(0), self.number(1))
            }
            2 if self.may_call => format!(
                "{{ unsigned got = inner(t, memory, tile, limit, {}); c += got; }}",
                self.pick(&["a", "b"])
            ),
            0..8 => format!("{} {} {};", self.place(1), self.pick(&["=", "+=", "^="]), self.number(2)),
            8 | 9 => format!("if ({}) {}", self.condition(1), self.block(depth - 1)),
            10 => {
                format!("if ({}) {} else {}", self.condition(1), self.block(depth - 1), self.block(depth - 1))
            }
            11 => format!(
                "switch ({} & 3) {{ case 0: {} case 1: {} break; default: {} }}",
                self.number(1),
                self.block(0),
                self.block(depth - 1),
                self.block(0)
            ),
            _ => self.repeated(depth - 1),
        }
    }

    fn function(&mut self, name: &str, depth: u32) -> String {
        let either = self.pick(&["&b", "&b", "&b", "memory + 1", "t & 1 ? &b : &c", "t & 2 ? memory : tile"]);
        format!(
            "__host__ __device__ unsigned {name}(int t, unsigned* memory, unsigned* tile, int limit, unsigned& a) {{
                unsigned b = 7 * t, c = 1, small[4] = {{1, 2}}, table[4] = {{}}, *either = {either};
                int2 pair = make_int2(t, -t); long long wide = -5; signed char narrow = t;
                {}\n{}
                return b + 3 * c + pair.x + pair.y + wide / 3 + narrow + small[0] + 5 * small[1] + small[3] + table[t & 3];
            }}",
            self.block(depth),
            self.block(depth)
        )
    }
}

const HARNESS: &str = r#"
constexpr int THREADS = 40;
__host__ __device__ void work(int t, unsigned* memory, unsigned* tile, int limit) {
    unsigned a = t * t;
    for (int i = 0; i < 4; i++) memory[i] = t + i, tile[i] = t ^ i;
    memory[4] = outer(t, memory, tile, limit, a);
    memory[5] = a + tile[0] + 3 * tile[1] + 5 * tile[2] + 7 * tile[3];
}
__global__ void kernel(unsigned* memory, int limit) {
    __shared__ unsigned tiles[THREADS][4];
    work(threadIdx.x, memory + 6 * threadIdx.x, tiles[threadIdx.x], limit);
}
int main() {
    unsigned *memory, got[6 * THREADS], wanted[6], tile[4];
    cudaMalloc(&memory, sizeof got);
    kernel<<<1, THREADS>>>(memory, 9);
    cudaMemcpy(got, memory, sizeof got, cudaMemcpyDeviceToHost);
    for (int t = 0; t < THREADS; t++) {
        work(t, wanted, tile, 9);
        for (int i = 0; i < 6; i++)
            if (got[6 * t + i] != wanted[i]) printf("word %d of thread %d is %u, not %u\n", i, t, got[6 * t + i], wanted[i]), exit(1);
    }
}"#;

#[test]
fn a_kernel_computes_what_the_host_does() {
    for seed in 0..std::env::var("CYCLELAB_SEEDS").map_or(300, |seeds| seeds.parse().unwrap()) {
        let mut writer = Writer { random: Rng::with_seed(seed), counters: Vec::new(), may_call: false };
        let inner = writer.function("inner", 1);
        writer.may_call = true;
        let functions = format!("{inner}\n{}", writer.function("outer", 1 + seed as u32 % 3));
        let run = crate::run(&format!("{functions}{HARNESS}"));
        assert!(
            run.ending == Ending::Complete(0) && run.findings.is_empty(),
            "seed {seed}: {}{:?}\n{functions}",
            run.printed,
            run.findings
        );
    }
}

#[test]
fn a_fused_multiply_add_is_rounded_once() {
    // Each product lies just halfway between two floats, so a sum that was rounded twice would lose its addend.
    let text = r#"
        __global__ void kernel(float* results, float addend) {
            float factor = 1 + (2 * threadIdx.x + 1) / 4096.0f;
            printf("%u\n", __float_as_uint(factor * (1 + 1 / 4096.0f) + addend));
        }
        int main() { kernel<<<1, 32>>>(nullptr, 1e-30f); kernel<<<1, 32>>>(nullptr, -1e-30f); }"#;
    let exact = |addend| {
        (0..32).map(move |lane| {
            (1.0 + (2 * lane + 1) as f32 / 4096.0).mul_add(1.0 + 1.0 / 4096.0, addend).to_bits().to_string()
        })
    };
    assert_eq!(
        Vec::from_iter(crate::run(text).printed.lines()),
        Vec::from_iter(exact(1e-30).chain(exact(-1e-30)))
    );
}
