"""GRPO with a supervised replay term, and without the groups that teach nothing."""

from collections.abc import Callable
from typing import Any

import torch
from trl import GRPOTrainer

from training.pool import Encoded


class ReplayTrainer(GRPOTrainer):
    """Its loss is GRPO's plus `replay_weight` times the cross-entropy on verified proofs."""

    def __init__(
        self,
        *args: Any,
        replay: Callable[[], Encoded | None],
        replay_weight: float,
        **kw: Any,
    ) -> None:
        """`replay` draws a pair for each batch. It must find one on every device, or on none."""
        super().__init__(*args, **kw)
        self._replay, self.replay_weight = replay, replay_weight
        self._dropped = torch.empty(0, dtype=torch.bool)

    def note(self, name: str, value: float) -> None:
        """Log `value` among the trainer's metrics."""
        self._metrics["train"][name].append(value)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any) -> Any:
        # A backward pass of its own: DDP allows one forward pass for each.
        extra = self._replay_step(model)
        return super().training_step(model, inputs, num_items_in_batch) + extra

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kw: Any) -> Any:
        """Cut the prompts to the longest one whose rollout has a gradient, and compute the loss.

        TRL pads each prompt to the longest of a whole step.
        """
        teaching = inputs["completion_mask"].any(dim=1)
        length = max(int((inputs["prompt_mask"].sum(dim=1) * teaching).max()), 1)
        cut = {key: inputs[key][:, -length:] for key in ("prompt_ids", "prompt_mask")}
        return super().compute_loss(model, inputs | cut, *args, **kw)

    def _replay_step(self, model: Any) -> Any:
        if not self.replay_weight or not (pair := self._replay()):
            return 0.0
        model.train()
        tensors = {key: torch.tensor([row], device=self.args.device) for key, row in pair.items()}
        with self.compute_loss_context_manager():
            # TRL's fused head never holds all the logits: 10 GB for a long pair of the 8B model.
            loss = model(**tensors, fused_lm_head=True).loss
        self.note("replay_loss", loss.item())
        # The trainer leaves it to the loss to account for gradient accumulation.
        term = self.replay_weight * loss / self.current_gradient_accumulation_steps
        self.accelerator.backward(term)
        return term.detach()

    def _calculate_rewards(self, *args: Any, **kw: Any) -> Any:
        rewards = super()._calculate_rewards(*args, **kw)  # Those of all devices.
        means = rewards.view(-1, self.num_generations).mean(dim=1)
        dropped = (means == 0) | (means == 1)
        self.note("groups_dropped", dropped.float().mean().item())
        self._dropped = dropped.repeat_interleave(self.num_generations)
        return rewards

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        """Mask the dropped groups, so that the loss is not divided by their tokens."""
        batch = super()._generate_and_score_completions(inputs)
        mine = self._dropped.chunk(self.accelerator.num_processes)[self.accelerator.process_index]
        counted = batch["completion_mask"] * ~mine[:, None]
        batch["num_items_in_batch"] = self.accelerator.gather(counted.sum()).sum()
        # A rollout without an advantage has no gradient, so it need not be run.
        batch["completion_mask"] = counted * (batch["advantages"] != 0)[:, None]
        return batch
