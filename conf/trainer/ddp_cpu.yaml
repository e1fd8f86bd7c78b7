# Two processes over gloo.
defaults: [cpu, _self_]

devices: 2
