# Keywords of Lightning's Trainer. Add others with a plus, as in +trainer.profiler=simple.
accelerator: cpu
devices: 1
num_nodes: 1
precision: 32-true # or bf16-mixed, 16-mixed; for WON and the language model
enable_progress_bar: true
