"""What Lightning does, and leaves out, when a job has several ranks."""

from typing import Any

import torch.distributed as dist
from pytorch_lightning.strategies import DDPStrategy

from synvec.errors import SynvecError


class OwnSynchronization(DDPStrategy):
    """DDP without the module wrapper: fused kernels have no backward pass for it to hook,
    and NCCL refuses the sparse gradients that it would send. See `optim/merging.py`."""

    def __init__(self, store: dist.Store | None, **options: Any) -> None:
        """Without a store, the ranks use the group that the user's script has made."""
        super().__init__(**options)
        self._store = store

    def configure_ddp(self) -> None:
        pass

    def setup_distributed(self) -> None:
        """A group for this job alone, so that one that failed leaves nothing to the next."""
        self.set_world_ranks()
        if dist.is_initialized() != (self._store is None):
            raise SynvecError("Some rank still has an earlier process group. Start the job anew.")
        if self._store is not None:
            device = self.root_device if self.root_device.type == "cuda" else None
            dist.init_process_group(
                "nccl" if device else "gloo",
                store=self._store,
                rank=self.global_rank,
                world_size=self.world_size,
                timeout=self._timeout,
                device_id=device,
            )

    def barrier(self, name: str | None = None) -> None:
        if name != "Trainer.save_checkpoint":  # the last save must not depend on the other ranks
            super().barrier()
