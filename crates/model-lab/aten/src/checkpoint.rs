//! Recognises files that hold weights but no graph, and says how to export one.

use cyclelab_source::words::excerpt;

/// Refuses a checkpoint from `torch.save`, `torch.jit.save` or safetensors, with the lines of Python that make
/// a `.pt2` of it. `start` need only be the file's first kilobyte, so a file of any size is told at once.
pub fn refuse_checkpoint(name: &str, start: &[u8]) -> Result<(), String> {
    let start = &start[..start.len().min(1024)];
    let has = |text: &str| start.windows(text.len()).any(|window| window == text.as_bytes());
    let file = format!("{:?}", excerpt(name.rsplit(['/', '\\']).next().unwrap_or(name)));
    let (kind, state) = match start {
        // A checkpoint's first entry is its pickle. A `.pt2` has none of that name.
        [b'P', b'K', ..] if !has("/data.pkl") => return Ok(()),
        [b'P', b'K', ..] | [0x80, 2..=5, ..] => {
            ("a PyTorch checkpoint", format!("torch.load({file}, weights_only=True)"))
        }
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => {
            ("a safetensors file", format!("safetensors.torch.load_file({file})"))
        }
        _ => return Ok(()),
    };
    let import = if state.starts_with("safetensors") { "torch, safetensors.torch" } else { "torch" };
    Err(format!(
        "{name} is {kind}, which has weights but no graph. Export the model, and open the .pt2:
    import {import}
    model = MyModel()  # The class that the weights were saved from.
    model.load_state_dict({state})
    example = torch.randn(2, 3, 224, 224)  # An input that the model takes.
    torch.export.save(torch.export.export(model.eval(), (example,)), \"model.pt2\")"
    ))
}
