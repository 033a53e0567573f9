//! The counts for each line, against figures worked out by hand and against their plain definitions.

use std::collections::BTreeSet;

/// A figure of the line of one warp's kernel that is `statement`, in which `t` is the lane.
fn figures<const N: usize>(statement: &str, columns: [&str; N]) -> [u64; N] {
    let text = format!(
        "__global__ void kernel(float* memory, int* counters) {{
            __shared__ __align__(16) float tile[2048];
            int t = threadIdx.x;
            {statement}
        }}
        int main() {{
            float* memory;
            cudaMalloc(&memory, 1 << 16);
            cudaMemset(memory, 0, 1 << 16);
            kernel<<<1, 32>>>(memory, (int*)memory);
        }}"
    );
    let table = crate::insights(crate::run(&text)).tables.remove(0);
    let row = table.rows.iter().find(|row| row.place.as_ref().unwrap().line == 4).unwrap();
    columns.map(|id| {
        row.figures[table.columns.iter().position(|column| column.id == id).unwrap()].unwrap() as u64
    })
}

#[test]
fn sectors_are_those_that_the_lanes_fall_in() {
    for (statement, sectors) in [
        ("memory[t] = 1;", [4, 4]),
        ("memory[t + 1] = 1;", [5, 4]),
        ("memory[31 - t] = 1;", [4, 4]),
        ("memory[2 * t] = 1;", [8, 4]),
        ("memory[64 * t] = 1;", [32, 4]),
        ("memory[0] = 1;", [1, 1]),
        ("if (t < 9) memory[t] = 1;", [2, 2]),
        ("((char*)memory)[t] = 1;", [1, 1]),
        ("((float4*)memory)[t] = make_float4(1, 2, 3, 4);", [16, 16]),
        ("((float3*)memory)[t] = make_float3(1, 2, 3);", [36, 12]),
    ] {
        assert_eq!(figures(statement, ["sectors", "sectors_needed"]), sectors, "{statement}");
    }
}

#[test]
fn bank_conflicts_are_the_extra_rows_of_the_fullest_bank() {
    for (statement, conflicts) in [
        ("tile[t] = 1;", 0),
        ("tile[0] = 1;", 0),
        ("tile[2 * t] = 1;", 1),
        ("tile[32 * t] = 1;", 31),
        ("tile[33 * t] = 1;", 0),
        ("tile[t / 8 * 32] = 1;", 3),
        ("((char*)tile)[t] = 1;", 0),
        ("((double*)tile)[t] = 1;", 0),
        ("((float4*)tile)[t] = make_float4(1, 2, 3, 4);", 0),
        ("((float4*)tile)[2 * t] = make_float4(1, 2, 3, 4);", 4),
    ] {
        assert_eq!(figures(statement, ["bank_conflicts"]), [conflicts], "{statement}");
    }
}

#[test]
fn random_accesses_count_as_their_definitions_say() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (a, b, modulus) = (random.usize(..50), random.usize(..70), random.usize(1..2048));
        let words = BTreeSet::from_iter((0..32).map(|t| (a * t * t + b * t) % modulus));
        let sectors = BTreeSet::from_iter(words.iter().map(|word| word / 8)).len();
        let deepest =
            (0..32).map(|bank| words.iter().filter(|&word| word % 32 == bank).count()).max().unwrap();
        let statement = format!("int i = ({a} * t * t + {b} * t) % {modulus}; memory[i] = 1; tile[i] = 1;");
        let counted = figures(&statement, ["sectors", "sectors_needed", "bank_conflicts"]);
        let defined = [sectors, words.len().div_ceil(8), deepest - 1].map(|it| it as u64);
        assert_eq!(counted, defined, "{statement}");
    }
}

#[test]
fn branches_lanes_and_atomics_are_counted() {
    assert_eq!(figures("if (t < 8) memory[t] = 1;", ["divergent_branches"]), [1]);
    assert_eq!(figures("if (t < 32) memory[t] = 1;", ["divergent_branches", "active_lanes"]), [0, 32]);
    assert_eq!(figures("for (int i = 0; i < t % 4; i++) memory[t] = i;", ["divergent_branches"]), [3]);
    assert_eq!(figures("atomicAdd(&counters[t], 1);", ["atomic_collisions"]), [0]);
    assert_eq!(figures("atomicAdd(&counters[t % 4], 1);", ["atomic_collisions"]), [28]);
}

#[test]
fn an_access_shows_its_lanes_on_the_banks() {
    let text = "__global__ void kernel() {\n__shared__ int tile[64];\ntile[2 * threadIdx.x] = 1;\n}\nint main() { kernel<<<1, 32>>>(); }";
    let mut inspector = crate::run(text).profile.unwrap().into_inspector();
    let example = inspector.insights().tables[0].rows.iter().find_map(|row| row.example).unwrap();
    let map = inspector.lanes(example).unwrap();
    assert_eq!(map.rows, ["0", "128"]);
    let cells = map.lanes.iter().map(|lane| (lane.row, lane.column));
    assert!(cells.eq((0..32).map(|lane| (lane / 16, 2 * lane % 32))));
    assert_eq!(map.lanes[17].label, "tile[34]");
}
