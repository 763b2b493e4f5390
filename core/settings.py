"""Settings that describe themselves. Flags, forms and cache keys are all made from them."""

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


def option(default: float | str, *details: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*details, **more)})


def training_option(default: float, title: str, help: str, low: float, high: float) -> Any:
    return option(default, title, help, low, high, trains=True)


def seed_option() -> Any:
    return training_option(0, "Seed", "The same seed gives the same result.", 0, 2**31 - 1)


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: ClassVar[str]
    version: ClassVar[int]  # raised whenever the method's results change, which renews the cache
    summary: ClassVar[str]

    def __post_init__(self) -> None:
        for name, each in self.options().items():
            each.check(name, getattr(self, name))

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
