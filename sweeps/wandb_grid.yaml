# The twelve combinations as a W&B sweep, which agents on any machines share:
#   wandb sweep sweeps/wandb_grid.yaml; wandb agent SWEEP_ID
program: synvec
command: ["${env}", "${program}", train, corpus=ewt, "task=[ws353,simlex,men]", "${args_no_hyphens}"]
method: grid
metric: { name: men/score, goal: maximize }
parameters:
  model: { values: [gsg, gbow, glove] }
  context: { values: [linear, deps] }
  representation: { values: [unbound, bound] }
  seed: { values: [1, 2, 3] }
