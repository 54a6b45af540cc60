"""A trained encoder in 8-bit whole numbers: a quarter of the size, and quicker on an x86 CPU."""

from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI, a CPU adds two products in 16 bits: 2 x 255 x 64 just fits.
_LARGEST_INPUT, _LARGEST_WEIGHT = 255, 64
HAS_KERNEL = torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()


def compress(encoder: Any) -> None:
    """Replace the linear layers and the embeddings of the pieces."""
    encoder.set_input_embeddings(Int8Embedding(encoder.get_input_embeddings().weight, 127))
    for parent in list(encoder.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear:
                setattr(parent, name, Int8Linear(layer))


class Int8Embedding(nn.Module):
    """Row `i` of the weights is `scales[i] * steps[i]`."""

    def __init__(self, weight: Tensor, largest: int) -> None:
        super().__init__()
        self.scales = nn.Buffer(weight.detach().abs().amax(dim=1).clamp(min=1e-12) / largest)
        self.n_trained = weight.numel() * weight.requires_grad
        self.steps = nn.Buffer((weight.detach() / self.scales[:, None]).round_().to(torch.int8))

    @property
    def weight(self) -> Tensor:
        return self.scales[:, None] * self.steps

    def forward(self, rows: Tensor) -> Tensor:
        return self.scales[rows, None] * self.steps[rows]


class Int8Linear(Int8Embedding):
    """Each token's input is rounded on a scale of its own, so that no other token affects it."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.weight, _LARGEST_WEIGHT)
        self.bias = layer.bias
        self.prepared: tuple[Tensor, ...] = ()

    def forward(self, inputs: Tensor) -> Tensor:
        if not (HAS_KERNEL and inputs.is_cpu):
            return nn.functional.linear(inputs, self.weight, self.bias)
        if not self.prepared:
            packed = torch.ops.onednn.qlinear_prepack(self.steps, None)
            self.prepared = packed, torch.zeros_like(self.scales, dtype=torch.int64), self.weight.sum(dim=1)
        packed, zeros, row_sums = self.prepared
        rows = inputs.flatten(0, -2)
        least = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - least).clamp_(min=1e-12) / _LARGEST_INPUT
        rounded = (rows - least).div_(step).round_().to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, packed, self.scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = products.mul_(step).addcmul_(least, row_sums).view(*inputs.shape[:-1], -1)
        return outputs if self.bias is None else outputs.add_(self.bias)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"prepared": ()}  # oneDNN's packed weights cannot be copied.
