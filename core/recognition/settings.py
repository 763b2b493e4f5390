"""How a recogniser is trained."""

from dataclasses import dataclass

from core.settings import Settings, option, seed_option


@dataclass(frozen=True, kw_only=True)
class RecogniserSettings(Settings):
    method = "recogniser"
    version = 1
    summary = "Learns to read this dataset's characters, in any script."

    effort: float = option(
        1.0, "Effort", "Twice the effort takes twice as long, and errs a little less.", 0.01, 100
    )
    width: float = option(
        1.0, "Width", "The size of the networks. Wider ones suit large datasets.", 0.5, 4
    )
    held_out: float = option(
        0.15, "Held-out share", "The share of writers on whom accuracy is measured.", 0.01, 0.5
    )
    seed: int = seed_option()
