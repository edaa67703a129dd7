"""Early stopping, for samples that a row brings and for those still to be drawn."""

from collections.abc import Iterator

from samesay._policy.policy import Policy
from samesay._policy.stopping import round_sizes
from samesay._results import Result


class Rounds:
    """Yields the number of samples to score in each round, up to `samples`.

    Set `result` after each round. No round follows one that settles the policy's decision.
    """

    def __init__(self, policy: Policy | None, samples: int) -> None:
        self._policy, self._samples = policy, samples
        self.result = Result()

    def __iter__(self) -> Iterator[int]:
        for count in round_sizes(self._policy.early_rounds if self._policy else (), self._samples):
            yield count
            # More samples cure no error but the lack of them.
            is_hopeless = self.result.error and self.result.error.code != "no-samples"
            if is_hopeless or (self._policy and self._policy.settled(self.result)):
                return
