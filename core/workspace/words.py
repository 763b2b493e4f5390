"""Words cut into a dataset of characters, and corrections to those cuts."""

from core.arrays import BoolArray
from core.curation.labels import relabelled
from core.errors import InkatlasError
from core.ink.collection import Ink
from core.ink.reading import InkFile, Reading
from core.progress import Progress, silent
from core.segmenting.cuts import Cuts
from core.segmenting.review import Line
from core.workspace import datasets, edits
from core.workspace.database import Workspace
from core.workspace.datasets import Dataset


def cut_reading(reading: Reading, progress: Progress = silent) -> Reading:
    """As one file of characters, named for the first of the files."""
    from core.segmenting.cutting import segment

    name = reading.files[0].name + " and more" * (len(reading.files) > 1)
    return Reading([_file(name, segment(reading.ink, progress=progress))], reading.rejected)


def cut_dataset(workspace: Workspace, dataset: Dataset, progress: Progress = silent) -> Dataset:
    """A dataset of its characters. The words stay as they are."""
    workspace.require_edit()
    words = relabelled(
        datasets.load_ink(workspace, dataset), edits.load_edits(workspace, dataset.id)
    )
    characters = cut_reading(Reading([_file(dataset.name, words)]), progress)
    return datasets.dataset_with(workspace, characters, f"Characters of {dataset.name}")


def correct(workspace: Workspace, dataset_id: str, line: Line, cuts: Cuts, kept: BoolArray) -> None:
    """Store a line's new cuts and which characters count, as one action that can be undone."""
    with workspace.transaction() as db:
        dataset = datasets.get_dataset(db, dataset_id)
    if not line.stands(edits.load_edits(workspace, dataset_id)):
        raise InkatlasError("This line has just been changed elsewhere. Look at it again.")
    added, made = line.corrected(cuts, kept, dataset.samples)
    if len(added):
        reading = Reading([_file("Corrected cuts", added)])
        grown, _ = datasets.import_ink(workspace, dataset.name, reading)
        if (grown.id, grown.samples) != (dataset.id, dataset.samples + len(added)):
            raise InkatlasError(
                "The dataset changed meanwhile, so nothing was corrected. Try again."
            )
    if made:
        edits.add_edits(workspace, dataset_id, *made)


def _file(name: str, ink: Ink) -> InkFile:
    return InkFile(name, ink.digest, ink)
