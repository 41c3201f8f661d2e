"""A detector's loss on one step's inputs."""

import torch

from consumers.batching import by_length
from consumers.detector.network import Network
from consumers.training.loop import Batch

CPU_TOKENS = 768  # at once


def loss(network: Network, batch: Batch) -> torch.Tensor:
    """The targets have a row for each token, with NaN where nothing is taught."""
    targets = batch.targets[:, : batch.ids.shape[1]].float()
    return network.head.loss(_outputs(network, batch), targets.nan_to_num(), ~targets.isnan())


def _outputs(network: Network, batch: Batch) -> torch.Tensor:
    """A CPU pays for padding, so there the inputs go through in parts of like length."""
    if network.device.type == "cuda":
        return torch.as_tensor(network(batch.ids, batch.mask))
    lengths = batch.mask.sum(-1).tolist()
    outputs = torch.zeros(*batch.ids.shape, network.head.outputs)
    for rows in by_length(lengths, CPU_TOKENS):
        part = rows, slice(lengths[rows[0]])
        outputs[part] = network(batch.ids[part], batch.mask[part])
    return outputs
