"""Figure skating: a jump's air time, height and Grade of Execution, from its clip."""

from quietmark.core.sport import Sport

SPORT = Sport(
    name="goe",
    package=__name__,
    command="goe",
    title="Jump",
    summary="Find, measure and grade the figure-skating jumps in a clip.",
)
