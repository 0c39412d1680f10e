from quietmark.core.task import Candidate, Exhibit
from quietmark_darts.simulation.journal import note
from quietmark_darts.training.task import fit_ridge


def paper_tables(validator, examples, trials, settings, context):
    note("study")
    unshrunk = Candidate("unshrunk", lambda rows, _: fit_ridge(rows, 0))
    trial = validator.cross_validate(unshrunk, examples, validator.folds(examples, 2))
    return [Exhibit("study", "With no penalty.", trial.table[["predicted_mm"]].head())]
