"""The LightningDataModules, which turn a corpus into batches for the models."""
