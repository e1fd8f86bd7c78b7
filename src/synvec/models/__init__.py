"""The models, as LightningModules. Each `loss` is the specification of its kernel."""
