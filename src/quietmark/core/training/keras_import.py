"""Keras, imported without TensorFlow's notice about oneDNN, which no log level turns off."""

import os
import re
import sys
import tempfile
from typing import Any

_NOTICE = re.compile(rb".*(absl::InitializeLog|oneDNN custom operations are on).*\n")


def _import_keras() -> Any:
    """Its C++ writes to the descriptor itself. Whatever else it has to say is passed on."""
    sys.stderr.flush()
    terminal = os.dup(2)
    with tempfile.TemporaryFile() as said:
        os.dup2(said.fileno(), 2)
        try:
            import keras
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
            said.seek(0)
            os.write(2, _NOTICE.sub(b"", said.read()))
    return keras


keras = _import_keras()
layers, ops = keras.layers, keras.ops
