from synvec.tasks.result import Tally as Tally
