"""MobileNetV4-small (Qin et al., 2024) up to stride 32, narrowed where its channels were idle.

The weights are named as timm names them.
"""

from torch import Tensor, nn

from drone_autonomy.lab.training.layers import bounded, layer

STEM_WIDTH = 16


class Bottleneck(nn.Module):
    """The universal inverted bottleneck. A kernel of 0 leaves that depthwise layer out."""

    def __init__(self, inputs: int, hidden: int, outputs: int, kernels: tuple[int, int]) -> None:
        super().__init__()
        first, middle = kernels
        self.keeps_shape = inputs == outputs
        stride = 1 if self.keeps_shape else 2
        self.dw_start: nn.Module = nn.Identity()
        if first:
            self.dw_start = layer(inputs, inputs, first, depthwise=True, activation=bounded())
        self.pw_exp = layer(inputs, hidden)
        self.dw_mid: nn.Module = nn.Identity()
        if middle:
            self.dw_mid = layer(hidden, hidden, middle, stride, depthwise=True)
        self.pw_proj = layer(hidden, outputs, activation=bounded())
        self.bound = bounded()

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(features))))
        return self.bound(features + change) if self.keeps_shape else change


def _plain_stage(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    names = "conv", "bn1"
    return nn.Sequential(
        layer(inputs, hidden, 3, 2, names=names), layer(hidden, outputs, names=names)
    )


def stages() -> nn.ModuleList:
    """Return the stages that follow the stem. They end at strides 4, 8, 16 and 32."""
    return nn.ModuleList(
        [
            _plain_stage(STEM_WIDTH, 32, 32),
            _plain_stage(32, 96, 64),
            nn.Sequential(
                Bottleneck(64, 160, 96, (5, 5)),
                *(Bottleneck(96, 160, 96, (0, 3)) for _ in range(4)),
                Bottleneck(96, 256, 96, (3, 0)),
            ),
            nn.Sequential(
                Bottleneck(96, 384, 128, (3, 3)),
                Bottleneck(128, 384, 128, (5, 5)),
                Bottleneck(128, 384, 128, (0, 5)),
                Bottleneck(128, 256, 128, (0, 5)),
                Bottleneck(128, 320, 128, (0, 3)),
                Bottleneck(128, 256, 128, (0, 3)),
            ),
        ]
    )
