from typing import Any

import torch

aten = torch.ops.aten


class ReluToGelu(torch.fx.Transformer):
    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        if target in (aten.relu.default, aten.relu_.default):
            target = aten.gelu.default
        return super().call_function(target, args, kwargs)


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    return ReluToGelu(module).transform()
