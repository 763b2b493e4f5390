"""A trained recogniser, and its safetensors file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import safetensors
import safetensors.torch
import torch

from core import limits
from core.arrays import FloatArray
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.recognition.calibration import Calibration
from core.recognition.likeness import Features, distances
from core.recognition.networks import Network, look
from core.recognition.settings import RecogniserSettings
from core.recognition.views import VIEWS

_FORMAT, _VERSION = "inkatlas-recogniser", 1


@dataclass(frozen=True, eq=False)
class Seen:
    chances: FloatArray  # (samples, labels + 1). The last is "none of these".
    features: Features
    strangeness: FloatArray  # (samples,): the distance to the nearest anchor


@dataclass(frozen=True, eq=False)
class Recogniser:
    labels: Sequence[str]
    width: float
    networks: Mapping[str, Network]  # by view
    anchors: Features  # of the usual forms of its characters
    calibrations: Mapping[int, Calibration]  # by how many views the ink has
    heights: FloatArray  # (labels, 2), from `heights.usual_heights`

    def see(self, ink: Ink) -> Seen:
        scores, features = look(self.networks, ink)
        strangeness = distances(features, self.anchors).min(axis=1)
        chances = self.calibrations[len(scores)].chances(scores, strangeness)
        return Seen(chances, features, strangeness)

    def to_bytes(self) -> bytes:
        tensors = torch.nn.ModuleDict(self.networks).state_dict()
        arrays = {f"anchors.{view}": each for view, each in self.anchors.items()}
        tensors |= {name: torch.tensor(each) for name, each in arrays.items()}
        tensors = {name: each.half() if each.dim() > 1 else each for name, each in tensors.items()}
        about = {
            "format": _FORMAT,
            "version": _VERSION,
            "labels": self.labels,
            "width": self.width,
            "calibrations": {views: vars(each) for views, each in self.calibrations.items()},
            "heights": self.heights.round(3).tolist(),
        }
        tensors["about"] = torch.frombuffer(
            bytearray(json.dumps(about), "ascii"), dtype=torch.uint8
        )
        return safetensors.torch.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Recogniser":
        try:
            return cls._from_tensors(safetensors.torch.load(data))
        except (safetensors.SafetensorError, ValueError, LookupError, TypeError, RuntimeError) as e:
            raise InkatlasError("This is not an Inkatlas recogniser, or it is damaged.") from e

    @classmethod
    def _from_tensors(cls, tensors: dict[str, torch.Tensor]) -> "Recogniser":
        about = json.loads(tensors.pop("about").numpy().tobytes())
        if about["format"] == _FORMAT and about["version"] > _VERSION:
            raise InkatlasError("The recogniser is from a newer release. Upgrade Inkatlas.")
        labels, width = (
            list(map(str, about["labels"])),
            RecogniserSettings(width=about["width"]).width,
        )
        if len(labels) > limits.RECOGNISER_LABELS:
            raise ValueError("too many labels")
        views = list(VIEWS) if "anchors.movement" in tensors else ["picture"]
        anchors = {view: tensors.pop(f"anchors.{view}").float().numpy() for view in views}
        networks = {view: Network(view, len(labels) + 1, width).eval() for view in views}
        torch.nn.ModuleDict(networks).load_state_dict(tensors)
        calibrations = {n: Calibration(**about["calibrations"][str(n)]) for n in (1, len(views))}
        heights = np.array(about["heights"], np.float64).reshape(len(labels), 2)
        recogniser = cls(labels, width, networks, anchors, calibrations, heights)
        if not np.isfinite(recogniser.see(Ink.from_strokes([[np.eye(2)]])).chances).all():
            raise ValueError("not numbers")
        return recogniser
