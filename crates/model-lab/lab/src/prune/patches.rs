//! A layer as a matrix product: for each place in its output, the inputs that its weights multiply.

use cyclelab_graph::onnx::Node;

pub(super) struct Patches {
    /// These three are a convolution's sizes along its spatial axes. A plain product has none.
    input: Vec<usize>,
    output: Vec<usize>,
    kernel: Vec<usize>,
    strides: Vec<usize>,
    dilations: Vec<usize>,
    pads: Vec<usize>,
    input_channels: usize,
    output_channels: usize,
}

impl Patches {
    /// From the shapes of its input, weights and output.
    pub fn new(node: &Node, input: &[usize], weights: &[usize], output: &[usize]) -> Self {
        let channel_axis = |shape: &[usize]| if node.op == "Conv" { 1 } else { shape.len() - 1 };
        let spatial = |shape: &[usize]| shape[channel_axis(shape) + 1..].to_vec();
        let axes = spatial(input).len();
        let mut patches = Self {
            input: spatial(input),
            output: spatial(output),
            kernel: weights[2..].to_vec(),
            strides: node.sizes("strides", 1, axes),
            dilations: node.sizes("dilations", 1, axes),
            pads: node.sizes("pads", 0, axes),
            input_channels: input[channel_axis(input)],
            output_channels: output[channel_axis(output)],
        };
        if let Some(mode) = node.text("auto_pad").filter(|mode| mode.starts_with("SAME")) {
            let Self { input, output, kernel, strides, dilations, .. } = &patches;
            let total = |at: usize| {
                ((output[at] - 1) * strides[at] + (kernel[at] - 1) * dilations[at] + 1)
                    .saturating_sub(input[at])
            };
            patches.pads = (0..axes).map(|at| (total(at) + usize::from(mode == "SAME_LOWER")) / 2).collect();
        }
        patches
    }

    pub fn places(&self, output: &[f32]) -> usize {
        output.len() / self.output_channels
    }

    pub fn width(&self) -> usize {
        self.input_channels * self.kernel.iter().product::<usize>()
    }

    /// The output at a place, for one of the `channels` that it has.
    pub fn output_at(&self, output: &[f32], channels: usize, place: usize, channel: usize) -> f32 {
        let area: usize = self.output.iter().product();
        output[(place / area * channels + channel) * area + place % area]
    }

    /// Adds a place's inputs to `row`, in the order of a filter's weights.
    pub fn push_inputs(&self, input: &[f32], place: usize, row: &mut Vec<f32>) {
        let [input_area, output_area, taps] =
            [&self.input, &self.output, &self.kernel].map(|sizes| sizes.iter().product::<usize>());
        let offset = |mut tap: usize| {
            let (mut point, mut offset, mut stride) = (place % output_area, 0, 1);
            for axis in (0..self.input.len()).rev() {
                let padded = point % self.output[axis] * self.strides[axis]
                    + tap % self.kernel[axis] * self.dilations[axis];
                offset += stride * padded.checked_sub(self.pads[axis]).filter(|&at| at < self.input[axis])?;
                (point, tap, stride) =
                    (point / self.output[axis], tap / self.kernel[axis], stride * self.input[axis]);
            }
            Some(offset)
        };
        let offsets = Vec::from_iter((0..taps).map(offset));
        let first_channel = place / output_area * self.input_channels;
        for channel in input.chunks(input_area).skip(first_channel).take(self.input_channels) {
            row.extend(offsets.iter().map(|offset| offset.map_or(0.0, |offset| channel[offset])));
        }
    }
}
