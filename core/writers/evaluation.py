"""How well a method does on writers that it has not seen."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import safetensors.numpy

from core import limits
from core.arrays import BoolArray, FloatArray, IntArray, picked
from core.errors import InkatlasError
from core.progress import Progress, silent
from core.writers import measures
from core.writers.copies import originals
from core.writers.documents import Document, Remembered, writer_codes
from core.writers.training import folds_of, repeating, train


@dataclass(frozen=True, eq=False)
class Result:
    scores: FloatArray  # of each pair of test documents
    log10_lrs: FloatArray  # NaN where withheld
    writers: IntArray  # (pairs, 2)
    hits: BoolArray  # from `measures.top_hits`
    seconds: FloatArray  # (1,)

    @property
    def same(self) -> BoolArray:
        return self.writers[:, 0] == self.writers[:, 1]

    @cached_property
    def figures(self) -> dict[str, float]:
        low, high = measures.eer_interval(self.scores, self.writers)
        withheld = np.isnan(self.log10_lrs)
        return {
            "eer": measures.eer(self.scores, self.same),
            "eer_low": low,
            "eer_high": high,
            "top1": float(self.hits.mean()),
            "cllr": np.nan if withheld.all() else measures.cllr(self.log10_lrs, self.same),
            "withheld": float(withheld.mean()),
            "seconds": float(self.seconds.sum()),
        }

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {each.name: getattr(self, each.name) for each in fields(self)}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Result":
        return cls(**safetensors.numpy.load(data))


def remembered(documents: Sequence[Document]) -> list[Document]:
    """The same documents, each read only once however many methods ask."""
    return [replace(document, read=Remembered(document.read)) for document in documents]


def evaluate(
    name: str,
    documents: Sequence[Document],
    reference: Sequence[Document] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Result:
    """Trained on the reference or, without one, on each half of the writers for the other half."""
    splits = _splits([document for document in documents if document.writer], reference, seed)
    parts, writers = [], 0
    for training, test in splits:
        started = time.perf_counter()
        verifier = train(name, training, seed, progress)
        test, profiles, _ = verifier.profile(test, progress)
        if profiles is None:
            continue
        compared, codes = verifier.compare(profiles, profiles), writer_codes(test)
        fair = (
            np.isin(np.arange(len(test)), originals(profiles.fingerprints)) & ~profiles.in_reference
        )
        a, b = np.nonzero(np.triu(np.outer(fair, fair), 1))
        hits = (
            measures.top_hits(compared.scores[np.ix_(fair, fair)], codes[fair])
            if fair.any()
            else fair[:0]
        )
        pairs = writers + np.column_stack((codes[a], codes[b]))
        seconds = np.array([time.perf_counter() - started])
        parts.append((compared.scores[a, b], compared.log10_lrs[a, b], pairs, hits, seconds))
        writers += codes.max() + 1
    result = Result(*map(np.concatenate, zip(*parts, strict=True))) if parts else None
    if result is None or result.same.all() or not result.same.any():
        raise InkatlasError(_TOO_FEW)
    return result


_TOO_FEW = (
    "An evaluation needs at least 4 named writers with two different, readable documents each, "
    "none of them in the reference."
)


def _splits(
    documents: Sequence[Document], reference: Sequence[Document] | None, seed: int
) -> list[tuple[Sequence[Document], list[Document]]]:
    if len(documents) > limits.EVALUATED_DOCUMENTS:
        raise InkatlasError(
            f"An evaluation takes {limits.EVALUATED_DOCUMENTS:,} documents at most."
        )
    writers = writer_codes(documents)
    if repeating(writers) < 4:
        raise InkatlasError(_TOO_FEW)
    if reference is not None:
        tested = {document.writer for document in documents}
        if not (others := [each for each in reference if each.writer not in tested]):
            raise InkatlasError("The reference has to be by other writers, but all its ids recur.")
        return [(others, list(documents))]
    folds = folds_of(writers, 2, np.random.default_rng(seed))
    one, other = (picked(documents, np.flatnonzero(folds == fold)) for fold in (0, 1))
    return [(one, other), (other, one)]
