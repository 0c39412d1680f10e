"""The base of every block of `params.yaml` and of every command's options."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """Frozen values that refuse unknown keys and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
