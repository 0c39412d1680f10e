"""Each discipline's target and limits: Quietmark's own, and those that a workspace adds."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from quietmark.core.additions import find_addition
from quietmark.core.model import Model
from quietmark.core.settings import Strict, parse
from quietmark.errors import Refusal

FILE = "disciplines.yaml"
# A model of a workspace's own discipline keeps it in this setting, and so works anywhere.
MODEL_SETTING = "discipline"
UNKNOWN = "unknown"
# Their names were free at first, so a workspace may have its own under them.
_REPLACEABLE = ("rifle-50m", "pistol-25m-precision", "pistol-25m-rapid", "pistol-50m")
_FACE = ("inner_ten_mm", "black_mm")


class Discipline(Strict):
    """`disciplines.yaml` explains each value."""

    name: str = Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=40)  # it names a model too
    title: str
    based_on: str | None = None
    distance_m: float | None = Field(ge=1, le=1000)
    top_score: int = Field(ge=1, le=11)
    score_step: float
    ring_radii_mm: tuple[PositiveFloat, ...] = Field(min_length=2)
    inner_ten_mm: PositiveFloat | None = None
    black_mm: PositiveFloat | None = None
    calibre_mm: NonNegativeFloat = 0
    lead_s: float = Field(0.015, ge=0, le=0.2)
    good_deg: PositiveFloat
    movement_deg: PositiveFloat | None = None
    trigger_deg: PositiveFloat | None = None
    hold_deg: PositiveFloat
    resting_dps: NonNegativeFloat

    @field_validator("score_step")
    @classmethod
    def _rings_or_tenths(cls, step: float) -> float:
        if step not in (1, 0.1):
            raise ValueError("it is 1 for whole rings, or 0.1 for tenths")
        return step

    @field_validator("ring_radii_mm")
    @classmethod
    def _outwards(cls, radii_mm: tuple[float, ...]) -> tuple[float, ...]:
        if any(inner >= outer for inner, outer in pairwise(radii_mm)):
            raise ValueError("each ring must be larger than the one before")
        return radii_mm

    @property
    def has_rings(self) -> bool:
        """Only an unknown event has none."""
        return bool(self.ring_radii_mm)

    @property
    def mm_per_deg(self) -> float | None:
        return None if self.distance_m is None else float(self.to_mm(1.0))

    def has_limits_of(self, other: "Discipline") -> bool:
        """Whether a model of the one may judge the other. Only the angles shape what it sees."""
        angles = {"good_deg", "hold_deg", "resting_dps"}
        return self.model_dump(include=angles) == other.model_dump(include=angles)

    def to_deg(self, on_target_mm: ArrayLike) -> np.ndarray:
        return np.degrees(np.arctan(np.divide(on_target_mm, self._distance_mm)))

    def to_mm(self, angle_deg: ArrayLike) -> np.ndarray:
        return np.tan(np.radians(angle_deg)) * self._distance_mm

    def score(self, radius_mm: ArrayLike) -> np.ndarray:
        """As the target scores it. A shot on a line gets the higher value."""
        steps = np.floor(self._unrounded_score(radius_mm) / self.score_step + 1e-6)
        best = self.top_score + 1 - self.score_step
        return np.minimum(steps * self.score_step, best).round(1)

    def mean_score(self, radius_mm: ArrayLike) -> np.ndarray:
        """The mean score of shots that scatter about this radius."""
        return np.clip(self._unrounded_score(radius_mm) - self.score_step / 2, 0, self.score(0))

    def radius_mm(self, scores: np.ndarray) -> np.ndarray:
        """The middle of each score's band. Scores that are all whole are taken as whole rings."""
        step = self.score_step if (scores % 1 > 0).any() else 1
        radii_mm, values = self._scale
        return np.interp(scores + step / 2, values[::-1], radii_mm[::-1])

    def _unrounded_score(self, radius_mm: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(radius_mm), *self._scale, right=0)

    @property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        radii_mm = np.array([0, *self.ring_radii_mm])
        return radii_mm, self.top_score + 1 - np.arange(len(radii_mm))

    @property
    def _distance_mm(self) -> float:
        if self.distance_m is None:
            raise Refusal(
                f"The discipline {self.name} is shot at several distances, so places on the "
                "target mean nothing without one. Give --distance-m.",
                needs=["distance_m"],
            )
        return self.distance_m * 1000


def load_discipline(
    name: str, distance_m: float | None = None, known: Mapping[str, Discipline] | None = None
) -> Discipline:
    known = known or known_disciplines()
    if name not in known:
        raise Refusal(
            f"There is no discipline {name!r}. Choose from: {', '.join(known)}.",
            needs=["discipline"],
        )
    discipline = known[name]
    if distance_m is None:
        return discipline
    if discipline.distance_m not in (None, distance_m):
        raise Refusal(
            f"{name} is shot at {discipline.distance_m:g} m, not {distance_m:g} m. "
            "Leave out --distance-m, or choose another --discipline.",
            needs=["distance_m", "discipline"],
        )
    return discipline.model_copy(update={"distance_m": distance_m})


def unknown_event(title: str, distance_m: float) -> Discipline:
    """A target without rings. Every limit comes from the shooter's own shots."""
    blank = dict.fromkeys(["movement_deg", "trigger_deg", *_FACE])
    own = {"name": UNKNOWN, "title": title, "distance_m": distance_m, "ring_radii_mm": ()}
    # So small that every shot is judged.
    sizes = {"good_deg": 1e-4, "calibre_mm": 0}
    return built_in_disciplines()["air-pistol-10m"].model_copy(update=blank | own | sizes)


def known_disciplines(models: Mapping[str, Model] | None = None) -> dict[str, Discipline]:
    """Quietmark's own, then the workspace's, then any other that these models were trained for."""
    path = find_addition(FILE)
    known = built_in_disciplines() | (_added(path.read_bytes()) if path else {})
    for discipline in filter(None, map(discipline_of, (models or {}).values())):
        known.setdefault(discipline.name, discipline)
    return known


def discipline_of(model: Model) -> Discipline | None:
    """None for a model of a built-in discipline."""
    stored = model.settings.get(MODEL_SETTING) if model.card.task == "shot" else None
    return Discipline.model_validate(stored) if stored else None


@cache
def built_in_disciplines() -> dict[str, Discipline]:
    entries = yaml.safe_load(Path(__file__).with_name(FILE).read_bytes())
    return {name: Discipline(name=name, **entry) for name, entry in entries.items()}


@lru_cache(maxsize=1)
def _added(content: bytes) -> dict[str, Discipline]:
    try:
        entries = yaml.safe_load(content) or {}
    except yaml.YAMLError as error:
        raise Refusal(f"{FILE} cannot be read: {' '.join(str(error).split())}") from None
    if not (isinstance(entries, dict) and all(isinstance(each, dict) for each in entries.values())):
        raise Refusal(f"{FILE} must give each discipline's name, with its values indented below.")
    built_in, added = built_in_disciplines(), {}
    for name, entry in entries.items():
        if name in built_in and name not in _REPLACEABLE:
            raise Refusal(
                f"{FILE} may not change {name}, as its models and results would no longer hold. "
                f"Give yours a name of its own, with based_on: {name}."
            )
        values = {"name": name, "title": name} | entry
        if (base := entry.get("based_on")) is not None:
            if str(base) not in built_in:
                raise Refusal(f"{FILE}: {name}.based_on must be one of {', '.join(built_in)}.")
            other_rings = set(_FACE) if "ring_radii_mm" in entry else set()
            values = built_in[base].model_dump(exclude=other_rings) | values
        added[name] = parse(Discipline, values, f"{FILE}: {name}.")
    return added
