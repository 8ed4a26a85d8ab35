"""Reads and writes the network's weights."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from drone_autonomy.core.errors import InputError
from drone_autonomy.lab.training.backbone import Bottleneck
from drone_autonomy.lab.training.layers import RoundedConv
from drone_autonomy.lab.training.network import Network


def save_network(network: Network, path: Path) -> None:
    """Write the weights as they were trained: rounded, which half precision holds well."""
    weights = network.state_dict()
    for name, module in network.named_modules():
        if isinstance(module, RoundedConv):
            weights[f"{name}.weight"] = module.rounded().half()
    save_file({name: tensor.contiguous() for name, tensor in weights.items()}, path)


def load_network(path: Path) -> Network:
    """Read weights, which may be a full-width MobileNetV4's with fewer heads than ours.

    Heads, and outputs of a head, that the file lacks start afresh.
    """
    network = Network()
    try:
        stored = load_file(path)
        _narrow(stored, network)
        for name, weights in network.state_dict().items():
            if name.startswith(("h8.", "h16.")):
                weights[: len(stored[name])] = stored[name]
            elif name in stored or not name.startswith("region_"):
                weights.copy_(stored[name])
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} does not hold this network's weights: {error}") from error
    return network.eval()


def _narrow(stored: dict[str, Tensor], network: Network) -> None:
    """Keep the hidden channels that pass the most on to the next layer."""
    # The layers that make the channels, their last normalisation, and the layer that reads them.
    groups = [(("conv_stem.", "bn1."), "bn1", "blocks.0.0.conv.weight")]
    for name, module in network.named_modules():
        if isinstance(module, Bottleneck):
            last = "dw_mid" if f"{name}.dw_mid.bn.weight" in stored else "pw_exp"
            makers = f"{name}.pw_exp.", f"{name}.dw_mid."
            groups.append((makers, f"{name}.{last}.bn", f"{name}.pw_proj.conv.weight"))
    for makers, norm, reader in groups:
        alive = stored[f"{norm}.running_var"] > 1e-6
        read = stored[reader].float().square().sum((0, 2, 3)).sqrt()
        worth = alive * stored[f"{norm}.weight"].abs() * read
        kept = worth.topk(network.get_parameter(reader).shape[1]).indices.sort().values
        stored[reader] = stored[reader][:, kept]
        for name, tensor in stored.items():
            if name.startswith(makers) and tensor.ndim:
                stored[name] = tensor[kept]
