"""The models that the lab's reading of `.pt2` files is held to. `write.py` exports them."""

import torch
import torchvision
import transformers
from torch import nn
from torch.nn import functional as F


class Arithmetic(nn.Module):
    def forward(self, x, ids):
        y, mask = x.flip(0) * 3, ids > 4
        floats = [
            x.abs(),
            -x,
            x.sign(),
            x.square(),
            y.floor(),
            y.ceil(),
            y.round(),
            x.exp(),
            x.sin(),
            x.cos(),
        ]
        floats += [
            (x / 4).tan(),
            x.erf(),
            x.expm1(),
            x.sigmoid(),
            F.mish(y),
            F.softplus(y * 20, 2),
            F.elu(y, 0.5),
        ]
        positive = x.abs() + 1
        floats += [
            positive.log(),
            positive.log2(),
            positive.log1p(),
            positive.rsqrt(),
            1 / positive,
            ids.sqrt(),
        ]
        floats += [F.gelu(x), F.gelu(x, approximate="tanh"), F.silu(x), F.hardswish(y), F.hardsigmoid(y)]
        floats += [
            F.relu6(y),
            F.hardtanh(y, -2, 1),
            F.leaky_relu(x, 0.2),
            x.clamp(-0.5, 0.5),
            x.clamp_max(0.1),
        ]
        floats += [torch.add(x, y, alpha=2), 1 - x, x / positive, y % 1.5, y // 0.7, positive**y, 2**x]
        floats += [torch.div(y, 0.7, rounding_mode="trunc"), torch.addcmul(x, x, y, value=0.5), ids * 0.5]
        floats += [x.maximum(y), x.minimum(y), x.masked_fill(mask, -2), torch.where(mask, x, 1), ids / 4]
        whole = [
            (ids - 5) // 3,
            (ids - 5) % 3,
            mask + ids,
            ~ids,
            ids.cumsum(1),
            mask.cumsum(1),
            ids.clamp(2, 6),
        ]
        truths = [x < y, x <= y, x > 0, x >= 0, ids == 3, ids != 3, mask & (x > 0), mask | (x > 0), ~mask]
        truths += [mask ^ (x > 0), mask * (x > 0), mask.logical_and(ids), mask.where(x > 0, ~mask), x.isnan()]
        return torch.stack(floats), torch.stack(whole), torch.stack(truths)


class Shapes(nn.Module):
    def forward(self, x, ids):
        rows, columns = ids.shape
        cube, steps = x[:, :, None] * torch.arange(1.0, 5.0), torch.arange(columns)
        first, rest = cube.split([1, 3], -1)
        parts = [
            first,
            rest.mT,
            *cube.chunk(3, -1),
            *cube.unbind(2),
            cube.permute(2, 0, 1),
            x.t(),
            x[:, 1::2],
        ]
        parts += [cube.flatten(0, 1), cube.unflatten(2, (2, 2)), first.squeeze(), x.narrow(1, -2, 2), x[-1]]
        parts += [
            x.repeat(2, 1, 3),
            x.repeat_interleave(2, 1),
            x.roll(3, 1),
            x.diff(),
            x[:, : -(-columns // 3)],
        ]
        parts += [
            F.pad(cube, (1, 2, 0, 1), value=2),
            F.pad(cube, (1, 1), "reflect"),
            cube.tril(),
            cube.triu(1),
        ]
        parts += [cube[:, steps, steps % 4], cube[ids % rows, :, -1 - ids % 4], x.gather(1, ids % columns)]
        parts += [x.index_select(1, steps[:2]), torch.zeros(rows, 2), x.new_full((2,), 3), torch.ones_like(x)]
        parts += [
            cube.sum(),
            cube.sum((0, 2)),
            cube.amax(1),
            cube.min(),
            *cube.max(2),
            cube.argmin(1),
            x.argmax(),
        ]
        parts += [cube.var(2), cube.std(2, correction=0), cube.norm(dim=2), *cube.topk(2), (x > 0).all(1)]
        parts += [
            torch.einsum("rc,rcd->rd", x, cube),
            torch.outer(x[0], x[1]),
            x.log_softmax(1),
            x / columns**0.5,
        ]
        parts += [
            torch.baddbmm(x[:, :, None], cube, cube.mT, beta=0.5, alpha=2),
            torch.cat([torch.tensor([]), x]),
        ]
        changed = cube.clone()
        view = changed[:, 1:]
        changed[:, 0] = 7
        changed[:, 2:, 1:3] *= 2
        changed.transpose(1, 2).add_(1)
        return torch.cat([it.flatten().float() for it in [*parts, changed, view]])


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.image = nn.Sequential(
            nn.Conv2d(3, 8, 3, padding="same", dilation=2),
            nn.GroupNorm(2, 8),
            nn.Conv2d(8, 8, 3, 2, 1, groups=4, bias=False),
            nn.BatchNorm2d(8, affine=False),
            nn.ConvTranspose2d(8, 6, 3, 2, 1, 1),
            nn.AvgPool2d(3, 1, 1),
            nn.Upsample(scale_factor=2),
            nn.MaxPool2d(3, 2, ceil_mode=True),
            nn.Upsample((12, 12), mode="bilinear"),
            nn.AdaptiveAvgPool2d(4),
            nn.Flatten(2),
            nn.Conv1d(6, 4, 3, padding=1),
            nn.RMSNorm(16),
            nn.LayerNorm((4, 16), elementwise_affine=False),
        ).to(memory_format=torch.channels_last)
        self.encoder = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)

    def forward(self, pixel_values):
        heads = self.encoder(self.image(pixel_values)).unflatten(2, (4, 4)).transpose(1, 2)
        return F.scaled_dot_product_attention(
            heads, heads[:, :2], heads[:, 2:], is_causal=True, enable_gqa=True
        )


class Lacking(nn.Module):
    def __init__(self):
        super().__init__()
        self.before, self.after = nn.Linear(8, 8), nn.Linear(8, 2)

    def forward(self, x):
        return self.after(torch.lgamma(self.before(x)).sort().values)


def tokens(rows, length):
    mask = torch.ones(rows, length, dtype=torch.long)
    mask[1, -2:] = 0
    return {"input_ids": torch.randint(50, (rows, length)), "attention_mask": mask}


def numbers(rows, length):
    return {"x": torch.randn(rows, length), "ids": torch.randint(10, (rows, length))}


def images(name, side):
    return lambda rows, _: {name: torch.randn(rows, 3, side, side)}


def resnet():
    stages = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1], "layer_type": "basic"}
    return transformers.ResNetForImageClassification(transformers.ResNetConfig(**stages))


SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 32}
TEXT = {
    "vocab_size": 50,
    "max_position_embeddings": 32,
    "use_cache": False,
    "initializer_range": 0.2,
    **SMALL,
}
GPT2 = {"vocab_size": 50, "n_positions": 32, "n_embd": 16, "n_layer": 1, "n_head": 4, "use_cache": False}

# How to make each model, and its inputs at some number of rows and length.
COMMITTED = {
    "arithmetic": (Arithmetic, numbers),
    "shapes": (Shapes, numbers),
    "layers": (Layers, images("pixel_values", 8)),
    "bert": (lambda: transformers.BertModel(transformers.BertConfig(**TEXT)), tokens),
    # PyTorch cannot decompose GPT-2 with its fused attention.
    "gpt2": (
        lambda: transformers.GPT2LMHeadModel(transformers.GPT2Config(**GPT2, attn_implementation="eager")),
        tokens,
    ),
    "llama": (
        lambda: transformers.LlamaForCausalLM(transformers.LlamaConfig(num_key_value_heads=2, **TEXT)),
        tokens,
    ),
    "resnet": (resnet, images("pixel_values", 16)),
    "vit": (
        lambda: transformers.ViTForImageClassification(
            transformers.ViTConfig(image_size=16, patch_size=8, **SMALL)
        ),
        images("pixel_values", 16),
    ),
}
FULL_SIZE = {
    "bert-base": (lambda: transformers.BertModel(transformers.BertConfig()), tokens),
    "gpt2-small": (lambda: transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False)), tokens),
    "resnet18": (torchvision.models.resnet18, images("x", 224)),
    "mobilenet-v3": (torchvision.models.mobilenet_v3_small, images("x", 64)),
    "vit-b-32": (torchvision.models.vit_b_32, images("x", 224)),
}
