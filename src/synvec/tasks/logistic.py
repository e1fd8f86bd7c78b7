from synvec.tasks.fitting import convergence_notes as convergence_notes
from synvec.tasks.fitting import fit_logistic as fit_logistic
