"""Find a model's files, download them once, and keep what derives from them in the cache."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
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
    from filelock import FileLock, Timeout

    target.parent.mkdir(parents=True, exist_ok=True)
    for left in target.parent.glob("*.partial"):  # by a process that was killed, if its lock is free
        with suppress(Timeout), FileLock(left.with_suffix(".lock"), timeout=0):
            shutil.rmtree(left, ignore_errors=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        if target.exists():
            yield None
            return
        scratch = target.with_name(f"{target.name}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            scratch.mkdir()
            yield scratch
            for path in scratch.iterdir():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            scratch.rename(target)
        except OSError as error:
            if error.errno not in (*_NO_ROOM, None):  # NumPy gives a short write no number
                raise
            raise ClsearchError(
                f"cannot write to {target.parent}: {error.strerror or error}; "
                "make room, or name another folder in CLSEARCH_CACHE"
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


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
        snapshot = Path(snapshot_download(model, allow_patterns=patterns, tqdm_class=Relay))
    except Exception as error:  # the hub raises its own, its HTTP library's and the system's errors
        cause = str(error).strip().partition("\n")[0].removesuffix(".") or type(error).__name__
        advice = (
            "Make room, or name another folder in HF_HOME"
            if getattr(error, "errno", None) in _NO_ROOM
            else "Check the name and the network, or give a local folder with --model"
        )
        raise ClsearchError(f"cannot download the model {model}: {cause}. {advice}.") from error
    _remove_abandoned(snapshot.parent.parent / "blobs")
    return snapshot


def _remove_abandoned(blobs: Path) -> None:
    """The hub neither resumes nor removes the part of a file that a killed process was downloading."""
    for part in blobs.glob("*.incomplete"):
        if (blobs / part.name.partition(".")[0]).exists():  # the whole file, so nobody is still at it
            with suppress(OSError):
                part.unlink()
