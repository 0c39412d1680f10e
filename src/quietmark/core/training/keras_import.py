"""Keras, imported without TensorFlow's notices, which no log level turns off."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

_NOTICE = re.compile(rb".*(absl::InitializeLog|oneDNN custom operations are on|XNNPACK).*\n")


@contextmanager
def without_notices() -> Iterator[None]:
    """Its C++ writes to the descriptor itself. Whatever else it has to say is passed on."""
    sys.stderr.flush()
    terminal = os.dup(2)
    with tempfile.TemporaryFile() as said:
        os.dup2(said.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
            said.seek(0)
            os.write(2, _NOTICE.sub(b"", said.read()))


with without_notices():
    import keras

layers, ops = keras.layers, keras.ops
