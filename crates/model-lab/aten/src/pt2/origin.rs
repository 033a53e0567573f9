//! Reads where in a model's Python a node came from.

use cyclelab_graph::fx::{Module, SourceLine};

const LONGEST_CODE: usize = 200;

/// The modules of a stack that is written as `key,path,class;…`, without the model itself.
pub(super) fn modules(stack: &str) -> Vec<Module> {
    let module = |entry: &str| {
        let [_, path, class] = Vec::from_iter(entry.splitn(3, ','))[..] else { return None };
        let is_real = !path.is_empty() && !path.starts_with("_empty_nn_module_stack");
        is_real.then(|| Module {
            path: path.to_owned(),
            class: class.rsplit('.').next().unwrap_or(class).to_owned(),
        })
    };
    stack.split(';').filter_map(module).collect()
}

/// The innermost line of a traceback that is the model's own, or else the innermost of PyTorch's layers.
pub(super) fn source_line(traceback: &str) -> Option<SourceLine> {
    let frames = Vec::from_iter(traceback.split("File \"").filter_map(frame));
    let is_pytorchs = |path: &str| path.starts_with("torch/") || path.contains("-packages/torch/");
    let own = frames.iter().rfind(|(path, _)| !is_pytorchs(path));
    own.or(frames.iter().rfind(|(path, _)| path.contains("torch/nn/"))).map(|(_, line)| line.clone())
}

/// A frame's whole path, and its line.
fn frame(text: &str) -> Option<(String, SourceLine)> {
    let (path, rest) = text.split_once("\", line ")?;
    let path = path.replace('\\', "/");
    let line = SourceLine {
        file: path.rsplit('/').next()?.to_owned(),
        line: rest.split_once(',')?.0.parse().ok()?,
        code: rest.lines().nth(1).unwrap_or_default().trim().chars().take(LONGEST_CODE).collect(),
    };
    Some((path, line))
}

#[test]
fn the_line_is_the_models_own_on_any_system() {
    let traceback = "File \"C:\\work\\net.py\", line 12, in forward\n    return self.fc(x)\n  \
        File \"C:\\env\\site-packages\\torch\\nn\\modules\\linear.py\", line 134, in forward\n    return F.linear(x)";
    let line = source_line(traceback).unwrap();
    assert_eq!((line.to_string().as_str(), line.code.as_str()), ("net.py:12", "return self.fc(x)"));
}
