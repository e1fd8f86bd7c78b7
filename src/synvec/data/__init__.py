"""LightningDataModules, which every model shares."""
