import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.recording import Draft
from quietmark.core.task import Check, DataPreparation
from quietmark.readers.tables.table import read_table
from quietmark_darts.simulation.journal import note


class DartsData(DataPreparation):
    checks = (
        Check("throws", "spread", "The wobble varies by {value:g}", "Check the sensor.", 0.01),
    )

    def drafts(self, files, options):
        misses = pd.DataFrame(
            {"miss_mm": read_table(options.labels, ["miss_mm"]).numbers("miss_mm")}
        )
        details = options.model_dump(include={"reach_m"}, exclude_none=True)
        return [
            Draft("throws", "", [path], read_table(path).simulated, {"misses": misses}, details)
            for path in files
        ]

    def summarise(self, recording):
        note("summarise")
        wobble = read_table(recording.files[0], ["wobble"]).numbers("wobble")
        return {"examples": len(wobble), "spread": wobble.std()}

    def preprocess(self, recording):
        note("preprocess")
        return {
            "wobble": read_table(recording.files[0]).numbers("wobble"),
            "miss_mm": read_table(recording.labels("misses")).numbers("miss_mm"),
        }

    def features(self, recordings, load, settings):
        note("features")
        for name in recordings:
            arrays = load(name)
            times_s = 30.0 * np.arange(len(arrays["wobble"]))
            index = pd.DataFrame({"time_s": times_s, "miss_mm": arrays["miss_mm"]})
            yield name, Examples(index, {"wobble": arrays["wobble"]})


DATA = DartsData()
