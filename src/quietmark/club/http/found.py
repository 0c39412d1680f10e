"""Recordings whose folders are there and which the database lacks, as after a restored backup."""

from fastapi import APIRouter

from quietmark.club.history.records import Found, KeptRecording
from quietmark.club.state import Club, TheClub
from quietmark.core.catalogue import sport_named
from quietmark.errors import Refusal

router = APIRouter(tags=["History"])


@router.get("/found")
def list_found(club: TheClub) -> list[Found]:
    return [each for each in club.history.found() if each.id not in club.hub.keeper.open_ids()]


@router.post("/found/{recording_id}", status_code=201)
def bring_back(recording_id: str, club: TheClub, task: str | None = None) -> KeptRecording:
    """With its athlete and labels. `task` is only for files that do not say what they are."""
    if task is not None:
        sport_named(task)
    refuse_if_streaming(club, recording_id)
    return club.recordings.bring_back(recording_id, task)


@router.delete("/found/{recording_id}", status_code=204)
def delete_found(recording_id: str, club: TheClub) -> None:
    club.hub.keeper.forget([club.history.found_one(recording_id).id])
    club.history.delete_found(recording_id)


def refuse_if_streaming(club: Club, recording_id: str) -> None:
    if recording_id in club.hub.keeper.open_ids():
        raise Refusal("This recording's sensor is still sending. End its stream first.")
