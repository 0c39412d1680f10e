"""The registered model's code: MLflow stores this file, and runs it to load the model."""

from pathlib import Path
from typing import Any

import mlflow
import pandas as pd

from quietmark.core.run_analysis import analyse
from quietmark.workspace import open_models


class QuietmarkModel(mlflow.pyfunc.PythonModel):
    """In: a row for each recording, with its `file` and any options. Out: its `answer` as JSON."""

    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        self.models = open_models(Path(context.artifacts["model"]))

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        (model,) = self.models.values()
        answers = []
        for row in model_input.to_dict("records"):
            options = {name: value for name, value in row.items() if not pd.isna(value)}
            file = options.pop("file")
            answers.append(analyse(model.card.task, [file], self.models, options).model_dump_json())
        return pd.DataFrame({"answer": answers})


mlflow.models.set_model(QuietmarkModel())
