"""The three secret links of a workspace, kept in a file that only its owner can read."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import filelock

from core.access.roles import LINKED, Role
from core.errors import InkatlasError
from core.output import replacing

KEY = "key"  # the query parameter that carries a secret
_FILE = "links.json"


@dataclass(frozen=True)
class Links:
    keys: dict[str, str] = field(default_factory=dict)  # by role; none until it is first shared
    address: str = ""  # where the dashboard was last shared
    collect_into: str = "Collected"  # the only dataset that the collect link adds to
    # Browsers send a host's cookies to all its ports, so each workspace names its own.
    cookie: str = field(default_factory=lambda: f"inkatlas_{secrets.token_hex(4)}")

    def role_of(self, key: str) -> Role:
        for role, secret in self.keys.items():
            if secrets.compare_digest(secret.encode(), key.encode(errors="replace")):
                return Role(role)
        return Role.NOBODY

    def url(self, role: Role) -> str:
        return f"{self.address}/?{KEY}={self.keys[role]}"

    def listing(self) -> str:
        rows = (f"{role:8}{words}\n{'':8}{self.url(role)}" for role, words in LINKED.items())
        return "\n".join(rows)


def load(folder: Path) -> Links:
    try:
        return Links(**json.loads((folder / _FILE).read_bytes()))
    except FileNotFoundError:
        return Links()
    except (ValueError, TypeError) as error:
        raise InkatlasError(
            f"{_FILE} in the workspace is damaged. Delete it and share again, for new links."
        ) from error


def update(folder: Path, revoked: Iterable[Role] = (), **changes: Any) -> Links:
    """A link that is missing or revoked gets a new secret."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with filelock.FileLock(folder / "links.lock"):
        old = load(folder)
        kept = {role: old.keys[role] for role in old.keys.keys() - set(revoked)}
        keys = {role.value: kept.get(role) or secrets.token_hex(16) for role in LINKED}
        links = replace(old, keys=keys, **changes)
        with replacing(folder / _FILE) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(links), indent=2), encoding="utf-8")
    return links
