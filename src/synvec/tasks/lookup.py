from synvec.tasks.base import rows_of as rows_of
