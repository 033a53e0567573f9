//! A CUDA file without its comments, its layout and the names that it chooses.

use std::collections::BTreeMap;

use crate::scan;

/// The words after which a name is being declared. A server keeps digests of canonical forms, so the list must
/// not change.
const DECLARING: [&str; 10] =
    ["define", "void", "bool", "int", "unsigned", "size_t", "float", "float2", "float4", "dim3"];
/// The words that may stand between one of those and the name.
const QUALIFYING: [&str; 4] = ["*", "&", "const", "__restrict__"];

/// The words of `source`, with each name that it declares replaced by a number.
pub(crate) fn canonical_form(source: &str) -> Vec<u8> {
    let mut numbers = BTreeMap::new();
    let (mut form, mut is_declaring, mut is_member) = (String::new(), false, false);
    for word in scan::words(source) {
        if DECLARING.contains(&word.text) {
            is_declaring = true;
        } else if !QUALIFYING.contains(&word.text) && std::mem::take(&mut is_declaring) && word.is_name() {
            let next = numbers.len();
            numbers.entry(word.text).or_insert(next);
        }
        match numbers.get(word.text).filter(|_| !is_member) {
            Some(number) => form += &format!("@{number} "),
            None => form.extend([word.text, " "]),
        }
        is_member = word.text == ".";
    }
    form.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_comments_and_layout_do_not_count_but_members_and_numbers_do() {
        let source = "__global__ void fill(float* out) { int x = threadIdx.x; out[x] = 1; }";
        let renamed =
            "// Mine.\n__global__ void set(float *to)\n{\n  int i = threadIdx.x; /* i */\n  to[i] = 1;\n}\n";
        assert_eq!(canonical_form(source), canonical_form(renamed));
        for (old, new) in [(".x", ".y"), ("threadIdx", "blockIdx"), ("1", "2")] {
            assert_ne!(canonical_form(source), canonical_form(&source.replace(old, new)), "{new}");
        }
    }
}
