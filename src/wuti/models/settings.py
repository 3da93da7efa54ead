"""The one JSON file of a model folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from wuti.document.errors import ModelError

FORMAT = 1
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
    calibration: Calibration = Calibration()

    def save(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2)
        (folder / SETTINGS_FILE).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Settings":
        file = folder / SETTINGS_FILE
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise ModelError(f"{folder}: this model was made by a later release; upgrade wuti")
            calibration = Calibration(**{name: float(value) for name, value in stored["calibration"].items()})
            return cls(str(stored["version"]), calibration)
        except OSError as error:
            raise ModelError(f"{folder}: not a model folder ({SETTINGS_FILE}: {error.strerror})") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{file}: damaged settings ({error!r})") from error
