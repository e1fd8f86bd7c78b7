# What `synvec tune` searches. To change it, copy this file and set space=FILE.

# The recipe that suits the task runs first, at full length, and each other gets a short trial.
# Every later trial takes the leading recipe, and changes it by the params.
recipes:
  - experiment=semantic
  - experiment=syntactic
  - model=svd
  - model=gbow
  - model=gsg

# In Hydra's sweep syntax. A trial leaves out the keys that its model lacks. In this
# default space, it also leaves out a range that misses the model's own value.
# A key may choose a config file, as in `model: choice(gsg, svd)`, or have just one value.
params:
  context: choice(linear, deps) # deps only where the corpus has trees
  representation: choice(unbound, bound)
  context.window: tag(log, int(interval(1, 15)))
  model.subwords: choice(true, false)
  model.subsample: tag(log, interval(2e-5, 2e-3))
  model.auto_epochs: tag(log, interval(7, 40))
  model.power: interval(0, 1)
  model.temperature: tag(log, interval(0.05, 0.4))
  model.cloze_weight: tag(log, interval(0.2, 5))
  model.weights.semantic: interval(0, 1.2)
  model.weights.syntactic: interval(0, 1.2)
  optimizer.lr: tag(log, interval(0.02, 0.12))
  optimizer.table_lr: tag(log, interval(0.005, 0.05))
  postprocess.center: choice(true, false)
  postprocess.remove_components: int(interval(0, 3))
