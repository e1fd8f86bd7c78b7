# A random search in which Hyperband stops the runs whose dev curve lags:
#   wandb sweep sweeps/wandb_hyperband.yaml; wandb agent SWEEP_ID
# All runs have the same epochs, since the rate falls over a run and curves of unequal runs differ.
# A model without training steps, such as svd, has no curve.
program: synvec
command: ["${env}", "${program}", train, "task=[men]", task.men.split=dev, model.epochs=9,
          score_every=1, "${args_no_hyphens}"]
method: random
metric: { name: val/men, goal: maximize }
early_terminate: { type: hyperband, min_iter: 3, eta: 2 } # in points of the curve: epochs 3 and 6
run_cap: 40
parameters:
  optimizer.lr: { distribution: log_uniform_values, min: 0.01, max: 0.1 }
  model.subsample: { distribution: log_uniform_values, min: 0.00001, max: 0.01 }
  context.window: { min: 1, max: 10 }
  representation: { values: [unbound, bound] }
