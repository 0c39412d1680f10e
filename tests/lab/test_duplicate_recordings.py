"""A recording that was saved again in another form is still known."""

import av
import pandas as pd
import pytest

from quietmark.core.catalogue import sport_named
from quietmark.core.recording import Draft
from quietmark.lab.data.validation import faults

AMOUNTS = {
    "quiet-eye": {"archers": 3, "arrows": 2},
    "shot": {"athletes": 2, "series_per_athlete": 1},
    "goe": {"skaters": 2, "jumps_each": 1, "watched": 0},
}


def saved_again(path):
    """A clip in another container; a table as a spreadsheet in Germany would save it."""
    if path.suffix == ".csv":
        table = pd.read_csv(path, comment="#")
        table[table.columns.intersection(["heog"])] /= 1000
        table.to_csv(copy := path.with_name("copy.csv"), sep=";", decimal=",", index=False)
        return copy
    with av.open(path) as source, av.open(copy := path.with_suffix(".mov"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux() if each.size):
            packet.stream = stream
            target.mux(packet)
    return copy


@pytest.mark.parametrize("name", AMOUNTS)
def test_a_copy_under_another_athlete_is_caught(name, tmp_path):
    data, simulator = sport_named(name).data, sport_named(name).simulator
    drafts = [d for _, d in simulator.simulate(tmp_path, simulator.settings(**AMOUNTS[name]), 1)]
    drafts.append(Draft(**vars(drafts[0]) | {"files": [saved_again(drafts[0].files[0])]}))
    stored = [
        draft.store(tmp_path / "raw" / draft.kind / draft.id, f"athlete {number}", "train")
        for number, draft in enumerate(drafts)
    ]
    summaries = [data.summarise(each) for each in stored]
    ((recording, fault),) = faults(data.checks, stored, summaries, tmp_path / "docs")
    assert recording is stored[-1]
    assert f"the same samples as {stored[0].id}" in fault
