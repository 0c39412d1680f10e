"""Feedback for precision athletes. The Python functions are in `quietmark.api`."""

import os

__version__ = "0.1.0"

# Each of these libraries sends usage data unless told not to before it is imported.
os.environ.update(
    BENTOML_DO_NOT_TRACK="true",
    DO_NOT_TRACK="1",
    DVC_NO_ANALYTICS="1",
    GX_ANALYTICS_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    ORT_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
)
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
