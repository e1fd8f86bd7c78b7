# What `synvec tune` searches. To change it, copy this file and set space=FILE.

# Each recipe is tried first as it is. Every later trial takes one, and changes it by the params.
recipes:
  - experiment=semantic
  - experiment=syntactic
  - model=svd
  - model=gbow
  - model=gsg

# In Hydra's sweep syntax. A trial leaves out the keys that its model lacks.
params:
  context: choice(linear, deps) # deps only where the corpus has trees
  representation: choice(unbound, bound)
  context.window: tag(log, int(interval(1, 15)))
  model.subwords: choice(true, false)
  model.subsample: tag(log, interval(2e-5, 2e-3))
  model.epochs: auto
  model.auto_epochs: tag(log, interval(8, 40))
  model.power: interval(0, 1)
  optimizer.lr: tag(log, interval(0.02, 0.12))
  postprocess.center: choice(true, false)
  postprocess.remove_components: int(interval(0, 3))
