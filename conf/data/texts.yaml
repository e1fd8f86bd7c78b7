defaults: [_steps, _self_]

_target_: synvec.data.texts.TextData
corpus: ${corpus}
dim: ${model.dim}
teacher:
  _target_: synvec.sources.text_teacher.text_teacher
  name: ${model.teacher}
  revision: ${model.revision}
  dim: ${model.dim}
  accelerator: ${trainer.accelerator}
  devices: ${trainer.devices}
teacher_tokens: 150000 # the teacher reads a sample of sentences with at most this many tokens
reach: 128 # a sentence looks for this many tokens of its document, on each side of it
