"""Each discipline's target and limits, from `disciplines.yaml`."""

from functools import cache
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import ArrayLike

from quietmark.core.settings import Strict
from quietmark.errors import Refusal


class Discipline(Strict):
    name: str
    distance_m: float | None
    top_score: int
    score_step: float
    ring_radii_mm: tuple[float, ...]
    good_deg: float
    movement_deg: float
    trigger_deg: float
    hold_deg: float
    resting_dps: float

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
                "target mean nothing without one. Give --distance-m."
            )
        return self.distance_m * 1000


def load_discipline(name: str, distance_m: float | None = None) -> Discipline:
    known = _known()
    if name not in known:
        raise Refusal(f"There is no discipline {name!r}. Choose from: {', '.join(known)}.")
    discipline = known[name]
    if distance_m is None:
        return discipline
    if discipline.distance_m not in (None, distance_m):
        raise Refusal(
            f"{name} is shot at {discipline.distance_m:g} m, not {distance_m:g} m. "
            "Leave out --distance-m, or choose another --discipline."
        )
    return discipline.model_copy(update={"distance_m": distance_m})


def all_disciplines() -> list[Discipline]:
    return list(_known().values())


@cache
def _known() -> dict[str, Discipline]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {name: Discipline(name=name, **entry) for name, entry in entries.items()}
