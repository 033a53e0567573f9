//! A tile program without what changes neither its result nor its time.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// The fields of a program's sites and forms that are only there for people.
const ANNOTATIONS: [&str; 4] = ["name", "origin", "transposes", "is_loop_reduction"];

type Object<'a> = BTreeMap<&'a str, &'a RawValue>;

pub(crate) fn canonical_form(text: &str) -> Option<Vec<u8>> {
    // This also alters the kernel's own names, which do not count.
    let text = text.replace(|c: char| c.is_whitespace() || c == '\u{FEFF}', "");
    let mut text = text.replace(",]", "]").replace(",}", "}");
    text.make_ascii_lowercase();
    let document: Object = serde_json::from_str(&text).ok()?;
    let mut bytes = Vec::new();
    for list in ["sites", "forms"] {
        for item in serde_json::from_str::<Vec<&RawValue>>(document.get(list)?.get()).ok()? {
            let mut fields: Object = serde_json::from_str(item.get()).ok()?;
            fields.retain(|key, _| !ANNOTATIONS.contains(key));
            bytes.extend(serde_json::to_vec(&fields).ok()?);
        }
    }
    for list in ["tensors", "results", "ops"] {
        bytes.extend(document.get(list)?.get().bytes());
    }
    bytes.extend(document.get("order").into_iter().flat_map(|pairs| pairs.get().bytes()));
    Some(bytes)
}
