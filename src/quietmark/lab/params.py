"""`params.yaml`, with the profile applied."""

from pathlib import Path
from typing import Any, Literal, get_args

import yaml
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from quietmark.core.settings import Strict, parse
from quietmark.errors import Refusal

Profile = Literal["smoke", "standard", "paper"]


class TaskParams(Strict):
    kinds: list[str]
    minimum_examples: PositiveInt
    latency_budget_ms: PositiveFloat = 1000
    local_workers: NonNegativeInt = 0
    simulate: dict[str, Any]
    features: dict[str, Any]
    train: dict[str, Any]


class Params(Strict):
    profile: Profile
    seed: NonNegativeInt
    tasks: dict[str, TaskParams] = Field(min_length=1)


def read_params(root: Path) -> Params:
    try:
        values = yaml.safe_load((root / "params.yaml").read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise Refusal(f"params.yaml cannot be read: {' '.join(str(error).split())}") from None
    profile = values.get("profile") if isinstance(values, dict) else None
    if profile not in get_args(Profile):
        raise Refusal(f"params.yaml: profile is smoke, standard or paper (got {profile!r}).")
    return parse(Params, _pick(values, str(profile)), "params.yaml: ")


def _pick(value: Any, profile: str) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() == set(get_args(Profile)):
        return _pick(value[profile], profile)
    return {key: _pick(inner, profile) for key, inner in value.items()}
