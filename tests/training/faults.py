"""A callback that brings about the fault which $FAULT names, as in "1 SIGSTOP 40"."""

import os
import signal
import time

from pytorch_lightning import Callback

from synvec.optim import merging


class Fault(Callback):
    def on_train_start(self, *_):
        self._usual, merging.ROWS_PER_STEP = (
            merging.ROWS_PER_STEP,
            20,
        )  # so that a toy's rows wait too

    def on_exception(self, *_):
        merging.ROWS_PER_STEP = self._usual

    on_train_end = on_exception

    def on_train_batch_end(self, trainer, *_):
        rank, fault, step = os.environ.get("FAULT", "all none 0").split()
        if rank not in ("all", str(trainer.global_rank)) or trainer.global_step != int(step):
            return
        if fault == "error":
            raise MemoryError("no room")
        if fault == "hang":
            signal.signal(signal.SIGTERM, signal.SIG_DFL)  # or the launcher would wait 30 s more
            time.sleep(1000)
        elif fault == "requeue":  # SLURM warns the launcher too
            os.kill(os.getppid(), signal.SIGUSR2)
            os.kill(os.getpid(), signal.SIGUSR2)
            time.sleep(1)
        else:
            os.kill(os.getpid(), signal.Signals[fault])
