"""A toy sport in a package of its own. It trains in no time."""

from quietmark.core.sport import Sport

SPORT = Sport(
    name="darts",
    package=__name__,
    command="darts",
    title="Darts",
    summary="Say how far each dart misses, from the hand's wobble.",
)
