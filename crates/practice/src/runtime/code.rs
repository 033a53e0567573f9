//! A script, as PyTorch.

use cyclelab_roofline::{DType, Term};

use super::script::{Op, Script, Tensor, Value};

fn shape(tensor: &Tensor) -> String {
    let size = |size: &Term| if size.symbol().is_empty() { size.text() } else { size.symbol().to_owned() };
    Vec::from_iter(tensor.shape.iter().map(size)).join(", ")
}

impl Script {
    pub fn code(&self) -> String {
        let (first, result) = (self.tensors[0].name, self.result());
        let mut sizes = Vec::<&Term>::new();
        for size in self.inputs().flat_map(|input| &input.shape) {
            sizes.extend((!sizes.contains(&size)).then_some(size));
        }
        let (names, values): (Vec<_>, Vec<_>) =
            sizes.iter().map(|size| (size.symbol(), size.text().replace(',', "_"))).unzip();
        let mut lines = vec![format!("{} = {}", names.join(", "), values.join(", "))];
        let dtype = if self.dtype == DType::Fp32 { "" } else { ", dtype=torch.bfloat16" };
        for input in self.inputs() {
            let device = if self.is_from_host && input.name == first { "cpu" } else { "cuda" };
            lines.push(format!("{} = torch.randn({}{dtype}, device=\"{device}\")", input.name, shape(input)));
        }

        lines.push(String::new());
        lines.extend(self.is_compiled.then(|| "@torch.compile".to_owned()));
        lines.push(format!("def f({}):", Vec::from_iter(self.inputs().map(|input| input.name)).join(", ")));
        lines.extend(self.is_from_host.then(|| format!("    {first} = {first}.cuda()")));
        if self.is_by_row {
            lines.push(format!("    {} = {first}.new_empty({})", result.name, shape(result)));
            lines.push(format!("    for i in range({}):", result.shape[0].symbol()));
        }
        for (tensor, op, operands) in self.lines() {
            let indent = if self.is_by_row { "        " } else { "    " };
            let index = if self.is_by_row && std::ptr::eq(tensor, result) { "[i]" } else { "" };
            lines.push(format!("{indent}{}{index} = {}", tensor.name, self.expression(op, operands)));
        }
        lines.push(format!("    return {}{}", result.name, if self.is_from_host { ".cpu()" } else { "" }));
        lines.join("\n")
    }

    fn expression(&self, op: Op, operands: &[Value]) -> String {
        let pattern = match op {
            Op::Elementwise(pattern) => pattern.to_owned(),
            Op::OnHost(pattern) => {
                format!("torch.from_numpy({}).cuda()", pattern.replace("$0", "$0.cpu().numpy()"))
            }
            Op::Sum => "$0.sum(-1, keepdim=True)".to_owned(),
            Op::Softmax => "$0.softmax(-1)".to_owned(),
            Op::Differences => "$0[:, None] - $1[None]".to_owned(),
            Op::Matmul => "$0 @ $1".to_owned(),
            Op::MatmulTransposed => "$0 @ $1.mT".to_owned(),
            Op::FusedAttention => "F.scaled_dot_product_attention($0, $1, $2)".to_owned(),
        };
        operands.iter().enumerate().fold(pattern, |text, (index, &operand)| {
            let tensor = &self[operand];
            let has_rows = tensor.source.is_none() && tensor.shape[0] == self.tensors[0].shape[0];
            let row = if self.is_by_row && has_rows { "[i]" } else { "" };
            text.replace(&format!("${index}"), &format!("{}{row}", tensor.name))
        })
    }
}
