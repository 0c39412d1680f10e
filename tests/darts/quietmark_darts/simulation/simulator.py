import numpy as np
import pandas as pd

from quietmark.core.recording import Draft
from quietmark.core.settings import Strict
from quietmark.core.task import Simulator
from quietmark.readers.tables.table import write_table
from quietmark_darts.simulation.journal import note


class SimulateSettings(Strict):
    athletes: int


def simulate(scratch, settings, seed):
    note("simulate")
    rng = np.random.default_rng(seed)
    for athlete in range(settings.athletes):
        wobble, path = rng.uniform(0, 5, 20), scratch / f"{athlete}.csv"
        write_table(path, pd.DataFrame({"wobble": wobble}), simulated=True, decimals=3)
        labels = {"misses": pd.DataFrame({"miss_mm": 3 * wobble + rng.normal(size=20)})}
        yield f"thrower-{athlete}", Draft("throws", "", [path], True, labels)


SIMULATOR = Simulator(SimulateSettings, simulate)
