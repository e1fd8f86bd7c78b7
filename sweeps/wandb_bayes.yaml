# A Bayesian search for the settings that tag a dev set best:
#   wandb sweep sweeps/wandb_bayes.yaml; wandb agent SWEEP_ID
program: synvec
command: ["${env}", "${program}", train, "task=[pos]", task.pos.split=dev, "${args_no_hyphens}"]
method: bayes
metric: { name: pos/score, goal: maximize }
run_cap: 40
parameters:
  optimizer.lr: { distribution: log_uniform_values, min: 0.01, max: 0.1 }
  model.subsample: { distribution: log_uniform_values, min: 0.00001, max: 0.01 }
  context.window: { min: 1, max: 5 }
  representation: { values: [unbound, bound] }
