epochs: ${model.epochs}
batch_size: ${optimizer.batch_size}
seed: ${seed}
