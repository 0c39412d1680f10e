"""One shot's verdict in words, for a file and a stream alike."""

from quietmark.shot.measuring.feedback import Shot


def verdict(shot: Shot) -> str:
    found = {
        "warned": shot.warned,
        "movement": shot.movement_error,
        "trigger error": shot.trigger_error,
    }
    if faults := [name for name, is_so in found.items() if is_so]:
        return ", ".join(faults)
    return "not judged" if None in (shot.trigger_error, shot.movement_error) else "clean"
