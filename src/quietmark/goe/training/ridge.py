"""Ridge regression for few jumps and many features, in its dual form."""

import numpy as np

_PENALTIES = 10.0 ** np.arange(-1.5, 2.1, 0.5)


def ridge(
    products: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for centred rows, and each target as predicted with its group left out.

    The penalty is the one that does best on left-out groups, which takes no refitting.
    """
    unit = np.trace(products) / len(targets) + 1e-9
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if len(members) == 1:
        members = list(np.arange(len(targets))[:, None])
    # The large constant stands for an intercept that is not penalised.
    values, vectors = np.linalg.eigh(products.astype(float) / unit + 1e3)
    tried = []
    for penalty in _PENALTIES:
        inverse = vectors / (values + penalty) @ vectors.T
        duals, missed = inverse @ targets, np.empty(len(targets))
        for rows in members:
            missed[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
        tried.append((float(missed @ missed), duals / unit, targets - missed))
    return min(tried, key=lambda trial: trial[0])[1:]
