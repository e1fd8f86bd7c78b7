"""synvec inside a Lightning script of your own."""

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger

import synvec

model, data = synvec.build("corpus=wiki_sample", "model=fasttext", "model.dim=32")
best = ModelCheckpoint(monitor="train/loss")
stop = EarlyStopping("train/loss", min_delta=0.01, patience=2)
trainer = Trainer(accelerator="cpu", max_epochs=5, callbacks=[best, stop], logger=CSVLogger("logs"))
trainer.fit(model, data)

vectors = type(model).load_from_checkpoint(best.best_model_path).word_vectors()
print(vectors.neighbors("france", 3))
trainer.test(synvec.task("ws353", vectors))
