defaults: [_autograd, _self_]

algorithm:
  _target_: synvec.optim.smorms3.SMORMS3
