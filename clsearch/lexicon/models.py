"""Find a model's files, download them once, and keep what derives from them in the cache."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clsearch.errors import ClsearchError
from clsearch.progress import Progress

LABSE = "sentence-transformers/LaBSE"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_MODEL = LABSE
NO_MODEL = "none"
"""For an index that lives on trained vectors and glossaries alone."""

_ALIASES = {"labse": LABSE, "minilm": MINILM, NO_MODEL: NO_MODEL}
_DOWNLOAD_SIZES = {LABSE: "1.9 GB", MINILM: "0.5 GB"}


def model_name(given: str | Path) -> str:
    """The one spelling under which a model is recorded: a Hugging Face name or an absolute path."""
    if str(given).lower() in _ALIASES:
        return _ALIASES[str(given).lower()]
    folder = Path(given).expanduser()
    return str(folder.resolve()) if folder.is_dir() else str(given)


def cache_folder(model: str) -> Path:
    """Where everything derived from one model lies. A model folder that changes gets a new place."""
    from platformdirs import user_cache_path

    identity = model
    if Path(model).is_absolute():
        files = sorted(path for path in Path(model).rglob("*") if path.suffix in (".safetensors", ".bin"))
        identity += repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    root = Path(os.environ.get("CLSEARCH_CACHE") or user_cache_path("clsearch"))
    return root / f"{Path(model).name}-{hashlib.blake2b(identity.encode(), digest_size=6).hexdigest()}"


@contextmanager
def building(target: Path) -> Iterator[Path | None]:
    """A scratch folder that becomes `target` only when it is complete; None if another process made it."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        if target.exists():
            yield None
            return
        scratch = target.with_name(f"{target.name}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        yield scratch
        for path in scratch.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.rename(target)


def fetch(model: str, patterns: list[str], progress: Progress) -> Path:
    """The folder of a model, holding at least its files that match `patterns`."""
    if Path(model).is_absolute():
        if not Path(model).is_dir():
            raise ClsearchError(f"the model folder {model} does not exist")
        return Path(model)

    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    size = f" ({_DOWNLOAD_SIZES[model]}, once)" if model in _DOWNLOAD_SIZES else ""
    task = f"Downloading {model} from huggingface.co{size}"

    class Relay(tqdm):  # type: ignore[misc]
        """Counts bytes as the hub's own bar would, but hands them to the callback."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B" and self.total:
                progress(task, int(self.n) >> 20, int(self.total) >> 20)

        def close(self) -> None:
            self.disable = True

    progress(task, 0, None)
    try:
        return Path(snapshot_download(model, allow_patterns=patterns, tqdm_class=Relay))
    except Exception as error:  # the hub raises its own, its HTTP library's and the system's errors
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ClsearchError(
            f"cannot download the model {model}: {cause} Check the name and the network, "
            "or give a local folder with --model."
        ) from error
