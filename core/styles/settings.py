"""The settings of each method that finds styles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.settings import Settings, option, seed_option, training_option

MOST_LANDMARKS = 10_000

_CLUSTERS = ("Clusters", "How many clusters each character is split into before the merge.", 1, 100)


@dataclass(frozen=True, kw_only=True)
class StyleSettings(Settings):
    styles: int = option(
        0,
        "Styles",
        "Exactly this many styles of every character. 0 lets the method decide.",
        0,
        100,
    )
    seed: int = seed_option()


@dataclass(frozen=True, kw_only=True)
class AtlasSettings(StyleSettings):
    method = "atlas"
    version = 2
    summary = "Compares the samples directly. It takes seconds and needs no training."

    by: str = option(
        "writing",
        "What makes a style",
        "By `writing`, stroke order and direction matter. By `looks`, only the shape does.",
        choices={"writing": "How it is written", "looks": "How it looks"},
    )
    clusters: int = option(16, *_CLUSTERS)
    landmarks: int = option(
        1000,
        "Landmarks",
        "Up to this many samples of a character are all compared with each other. "
        "The rest join the cluster that they match best. Very large characters get more.",
        200,
        MOST_LANDMARKS,
    )


@dataclass(frozen=True, kw_only=True)
class LstmSettings(StyleSettings):
    method = "lstm"
    version = 2
    summary = "The thesis method: an LSTM autoencoder, k-means and a DTW merge. It trains first."

    clusters: int = option(10, *_CLUSTERS)
    threshold: float = option(
        3.0, "Merge threshold", "Clusters closer than this under DTW are merged.", 0, 1000
    )
    points: int = training_option(30, "Points", "How many points of each sample are kept.", 4, 200)
    hidden: int = training_option(128, "LSTM units", "The width of encoder and decoder.", 4, 1024)
    code: int = training_option(8, "Code size", "How many numbers describe a sample.", 2, 128)
    batch: int = training_option(32, "Batch size", "Samples in each training step.", 1, 4096)
    learning_rate: float = training_option(0.001, "Learning rate", "Adam's step size.", 1e-06, 0.1)
    clip: float = training_option(0.5, "Gradient clip", "The largest gradient norm.", 0.001, 100)
    epochs: int = training_option(50, "Most epochs", "Training ends here at the latest.", 1, 1000)
    patience: int = training_option(
        5, "Patience", "Training ends after this many epochs without progress.", 1, 1000
    )
    examples: int = training_option(
        20_000, "Most examples", "Past this many samples, it learns from a random choice.", 2, 10**8
    )
    validation: float = training_option(
        0.1, "Validation share", "The share of samples held out from training.", 0.01, 0.5
    )


@dataclass(frozen=True, kw_only=True)
class CatalogueSettings(StyleSettings):
    method = "catalogue"
    version = 3
    summary = "Sorts the samples into a catalogue's styles, and groups those that fit none."

    catalogue: str  # its id


# The methods that find styles from scratch.
SETTINGS: dict[str, type[StyleSettings]] = {"atlas": AtlasSettings, "lstm": LstmSettings}


def settings_from(values: Mapping[str, Any]) -> StyleSettings:
    """The inverse of `Settings.to_dict`."""
    kind = SETTINGS.get(values["method"], CatalogueSettings)
    return kind(**{k: v for k, v in values.items() if k not in ("method", "version")})
