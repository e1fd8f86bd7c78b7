odd:
  _target_: odd_one_out.OddOneOut
  name: odd
  path: odd.txt
