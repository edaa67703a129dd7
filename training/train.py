"""The training loop, and the adapter file that it ends in."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from safetensors.torch import save_file

from training.examples import ENTAILED, Group
from training.student import Student, Tensor

log = logging.getLogger(__name__)

Encode = Callable[[str, str], list[int]]
Batch = list[tuple[list[int], list[float]]]

_BATCH_TOKENS = 400
_BATCHES_PER_STEP = 4
_WARM_UP_STEPS = 15
# B starts at zero and needs the larger steps (LoRA+). The head is trained already.
_LEARNING_RATES = {"lora_A": 4e-4, "lora_B": 1.2e-3, "pooler": 1e-4, "classifier": 1e-4}


def train(
    student: Student,
    groups: Sequence[Group],
    encode: Encode,
    *,
    rate: float,
    decay: float,
    seed: int,
) -> None:
    """One pass.

    `rate` scales the learning rate, which falls to zero over the last `decay` of the steps.
    Each thread takes a whole batch, which is faster than sharing small products, and keeps the
    result the same on any number.
    """
    labels = [student.config["id2label"][str(column)] for column in range(3)]
    batches = _batches(groups, encode, labels, random.Random(seed))
    steps = [
        batches[at : at + _BATCHES_PER_STEP] for at in range(0, len(batches), _BATCHES_PER_STEP)
    ]
    pairs_per_step = sum(map(len, batches)) / len(steps)
    tensors = list(student.adapter.values())
    optimiser = torch.optim.Adam(
        [
            {
                "params": [t for name, t in student.adapter.items() if part in name],
                "lr": rate * full,
            }
            for part, full in _LEARNING_RATES.items()
        ],
        betas=(0.9, 0.98),
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(
            1, (step + 1) / _WARM_UP_STEPS, (len(steps) - step) / max(1, decay * len(steps))
        ),
    )

    def gradients(batch: Batch) -> tuple[float, Sequence[Tensor]]:
        inputs, targets = zip(*batch, strict=True)
        predicted = student.logits(inputs).log_softmax(-1)
        wanted = _completed(torch.tensor(targets), predicted.detach().exp(), labels)
        loss = torch.nn.functional.kl_div(predicted, wanted, reduction="sum")
        return loss.item() / pairs_per_step, torch.autograd.grad(loss / pairs_per_step, tensors)

    log.info("%d tokens in %d steps", sum(len(ids) for b in batches for ids, _ in b), len(steps))
    torch.set_num_threads(1)
    started, losses = time.monotonic(), []
    with ThreadPoolExecutor(_BATCHES_PER_STEP) as pool:
        for number, step in enumerate(steps, 1):
            parts, by_batch = zip(*pool.map(gradients, step), strict=True)
            for tensor, *each in zip(tensors, *by_batch, strict=True):
                tensor.grad = torch.stack(each).sum(0)
            torch.nn.utils.clip_grad_norm_(tensors, 1.0)
            optimiser.step()
            schedule.step()
            losses.append(sum(parts))
            if number % 20 == 0:
                seconds = time.monotonic() - started
                log.info("step %d, %.0f s: loss %.3f", number, seconds, sum(losses[-20:]) / 20)


def save_adapter(student: Student, base: str, path: Path) -> None:
    """`base` is the checkpoint, as `repository@revision`."""
    tensors = {name: tensor.detach().half() for name, tensor in student.adapter.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, metadata={"format": "1", "base": base})
    partial.replace(path)


def _completed(targets: Tensor, predicted: Tensor, labels: Sequence[str]) -> Tensor:
    """Fills in the partial labels of `at_least` from the student's own verdict."""
    entailment, neutral = labels.index("entailment"), labels.index("neutral")
    rows = targets[:, neutral].isnan()
    seen = torch.maximum(targets[rows, entailment], predicted[rows, entailment])
    targets[rows, entailment] = seen.clamp(max=ENTAILED.entailment)
    targets[rows, neutral] = 1 - targets[rows].nansum(-1)
    return targets


def _batches(
    groups: Sequence[Group], encode: Encode, labels: Sequence[str], draw: random.Random
) -> list[Batch]:
    """Groups of like length fill each batch, so little of it is padding."""
    encoded = [
        [
            (encode(premise, hypothesis), [getattr(target, label) for label in labels])
            for premise, hypothesis, target in group
        ]
        for group in groups
    ]
    draw.shuffle(encoded)
    encoded.sort(key=lambda group: max(len(ids) for ids, _ in group))
    batches: list[Batch] = [[]]
    for group in encoded:
        if len(batches[-1]) * max(len(ids) for ids, _ in group) >= _BATCH_TOKENS:
            batches.append([])
        batches[-1] += group
    draw.shuffle(batches)
    return batches
