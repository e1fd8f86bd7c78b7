defaults: [_autograd, _self_]

algorithm:
  _target_: torch.optim.SGD
