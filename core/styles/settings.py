"""Each method's settings. The command line's flags and the Train page's form are made from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar

from core.errors import InkatlasError


@dataclass(frozen=True)
class Option:
    title: str
    help: str
    low: float = 0
    high: float = 0
    trains: bool = False  # whether a change needs new weights
    choices: Mapping[str, str] = field(default_factory=dict)  # value: words, if it is no number

    def describe(self, value: Any) -> str:
        return (self.choices[value] if self.choices else f"{self.title} {value}").lower()

    def check(self, name: str, value: Any) -> None:
        if self.choices and value not in self.choices:
            raise InkatlasError(f"`{name}` has to be {' or '.join(self.choices)}, not {value}.")
        if not self.choices and not self.low <= value <= self.high:
            limits = f"between {self.low:,} and {self.high:,}"
            raise InkatlasError(f"`{name}` has to be {limits}, but it is {value}.")


def _option(default: float | str, *details: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*details, **more)})


def _training(default: float, title: str, help: str, low: float, high: float) -> Any:
    return _option(default, title, help, low, high, trains=True)


_CLUSTERS = ("Clusters", "How many clusters each character is split into before the merge.", 1, 100)


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: ClassVar[str]
    version: ClassVar[int]  # raised whenever the method's results change, which renews the cache
    summary: ClassVar[str]

    styles: int = _option(
        0,
        "Styles",
        "Exactly this many styles of every character. 0 lets the method decide.",
        0,
        100,
    )
    seed: int = _training(0, "Seed", "The same seed gives the same result.", 0, 2**31 - 1)

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            option.check(name, getattr(self, name))

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {f.name: f.metadata["option"] for f in fields(cls) if f.metadata}

    def to_dict(self) -> dict[str, Any]:
        return {"method": self.method, **asdict(self)}

    def run_key(self, ink_digest: str) -> str:
        return self._key(ink_digest, self.to_dict())

    def model_key(self, ink_digest: str) -> str:
        """The same for all settings that train the same weights."""
        trained = {name: getattr(self, name) for name, o in self.options().items() if o.trains}
        return self._key(ink_digest, trained)

    def _key(self, ink_digest: str, values: Mapping[str, Any]) -> str:
        text = json.dumps([ink_digest, self.method, self.version, values], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True, kw_only=True)
class AtlasSettings(Settings):
    method = "atlas"
    version = 1
    summary = "Compares the samples directly. It takes seconds and needs no training."

    by: str = _option(
        "writing",
        "What makes a style",
        "By `writing`, stroke order and direction matter. By `looks`, only the shape does.",
        choices={"writing": "How it is written", "looks": "How it looks"},
    )
    clusters: int = _option(16, *_CLUSTERS)
    landmarks: int = _option(
        1000,
        "Landmarks",
        "Up to this many samples of a character are all compared with each other. "
        "The rest join the cluster that they match best.",
        200,
        10_000,
    )


@dataclass(frozen=True, kw_only=True)
class LstmSettings(Settings):
    method = "lstm"
    version = 1
    summary = "The thesis method: an LSTM autoencoder, k-means and a DTW merge. It trains first."

    clusters: int = _option(10, *_CLUSTERS)
    threshold: float = _option(
        3.0, "Merge threshold", "Clusters closer than this under DTW are merged.", 0, 1000
    )
    points: int = _training(30, "Points", "How many points of each sample are kept.", 4, 200)
    hidden: int = _training(128, "LSTM units", "The width of encoder and decoder.", 4, 1024)
    code: int = _training(8, "Code size", "How many numbers describe a sample.", 2, 128)
    batch: int = _training(32, "Batch size", "Samples in each training step.", 1, 4096)
    learning_rate: float = _training(0.001, "Learning rate", "Adam's step size.", 1e-06, 0.1)
    clip: float = _training(0.5, "Gradient clip", "The largest gradient norm.", 0.001, 100)
    epochs: int = _training(50, "Most epochs", "Training ends here at the latest.", 1, 1000)
    patience: int = _training(
        5, "Patience", "Training ends after this many epochs without progress.", 1, 1000
    )
    validation: float = _training(
        0.1, "Validation share", "The share of samples held out from training.", 0.01, 0.5
    )


@dataclass(frozen=True, kw_only=True)
class CatalogueSettings(Settings):
    method = "catalogue"
    version = 1
    summary = "Sorts the samples into a catalogue's styles, and groups those that fit none."

    catalogue: str  # its id


# The methods that find styles from scratch.
SETTINGS: dict[str, type[Settings]] = {"atlas": AtlasSettings, "lstm": LstmSettings}


def settings_from(values: Mapping[str, Any]) -> Settings:
    """The inverse of `Settings.to_dict`."""
    kind = SETTINGS.get(values["method"], CatalogueSettings)
    return kind(**{k: v for k, v in values.items() if k != "method"})
