"""ImageNet weights from the Hugging Face Hub, by name."""

import logging
import os
import threading
from functools import cache

import numpy as np

log = logging.getLogger(__name__)

RESNET18, VGG16 = "timm/resnet18.a1_in1k", "timm/vgg16.tv_in1k"
IMAGENET_MEAN, IMAGENET_SD = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
_FILE = "model.safetensors"
_PATIENCE_S = 8


@cache
def weights_file(name: str) -> str | None:
    """The cached or freshly downloaded file; None where the Hub cannot be reached."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    import huggingface_hub as hub

    hub.logging.set_verbosity_error()
    if isinstance(path := hub.try_to_load_from_cache(name, _FILE), str):
        return path
    # The client retries for a minute, and a firewall may never answer: ask once, and not for long.
    answered = threading.Event()

    def ask() -> None:
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(name, _FILE), timeout=_PATIENCE_S)
        except Exception as error:  # the client's errors share no narrower base
            log.debug("%s: %s", name, error)
        else:
            answered.set()

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(_PATIENCE_S)
    if not answered.is_set():
        return None
    log.info("downloading %s", name)
    try:
        return hub.hf_hub_download(name, _FILE)
    except Exception as error:
        log.debug("%s: %s", name, error)
        return None


def read_weights(path: str, prefixes: tuple[str, ...]) -> dict[str, np.ndarray]:
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        names = file.keys()
        return {name: file.get_tensor(name) for name in names if name.startswith(prefixes)}
