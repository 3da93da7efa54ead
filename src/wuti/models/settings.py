"""A model folder's manifest: the files that it holds, and its calibration."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from wuti.document.errors import ModelError
from wuti.io.files import replacing

FORMAT = 2
SHIPPED = Path(__file__).parent / "default"
SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class Calibration:
    """How characters' scores become a probability for their page."""

    sharpness: float = 1.0
    """The weight of one character's evidence."""
    correlation: float = 0.3
    """How far one work's characters err together. However many, they count as 1 / correlation."""
    lapse: float = 0.01
    """The share of pages that surprise, however clear they look."""


@dataclass(frozen=True)
class Settings:
    version: str
    calibration: Calibration
    files: tuple[tuple[str, str], ...]
    """Each file's name and SHA-256. Format 1 stored none."""

    @classmethod
    def write(cls, folder: Path, calibration: Calibration) -> Self:
        """Lists the networks and arrays that are now in the folder. The version is a digest of them all."""
        names = sorted(file.name for pattern in ("[!.]*.onnx", "[!.]*.npz") for file in folder.glob(pattern))
        files = {name: _digest(folder / name) for name in names}
        version = hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12]
        stored = {"format": FORMAT, "version": version, "calibration": asdict(calibration), "files": files}
        with replacing(folder / SETTINGS_FILE) as file:
            file.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        return cls(version, calibration, tuple(files.items()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Refuses a folder that lacks a listed file, or has another under its name."""
        file = folder / SETTINGS_FILE
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise ModelError(f"{folder}: this model was made by a later release; upgrade wuti")
            calibration = Calibration(**{name: float(value) for name, value in stored["calibration"].items()})
            files = tuple(stored["files"].items()) if stored["format"] > 1 else ()
            for name, digest in files:
                if not (folder / name).is_file():
                    raise ModelError(f"{folder / name}: this file of the model is missing")
                # The installer has checked the shipped files, and every start would pay for checking them again.
                if folder != SHIPPED and _digest(folder / name) != digest:
                    raise ModelError(f"{folder / name}: damaged or replaced; it is not the file in {SETTINGS_FILE}")
            return cls(str(stored["version"]), calibration, files)
        except OSError as error:
            raise ModelError(f"{folder}: not a model folder ({error.filename}: {error.strerror})") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{file}: damaged settings ({error!r})") from error


def _digest(file: Path) -> str:
    status = file.stat()
    return _digest_of_state(file.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=64)
def _digest_of_state(file: Path, *_: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
