odd:
  _target_: my_parts.OddOneOut
  name: odd
  path: odd.txt
