"""`edit`."""

import argparse

import numpy as np

from core.arrays import IntArray
from core.cli.results import findings_for
from core.cli.terminal import say
from core.curation.edits import Edit, next_to_redo, next_to_undo
from core.errors import InkatlasError
from core.findings import Findings
from core.workspace import edits
from core.workspace.database import Workspace


def edit(args: argparse.Namespace) -> None:
    findings, _ = findings_for(args)
    workspace = Workspace.at(args.workspace)
    if args.history:
        reasons = {each.id: f" (not applied: {reason})" for each, reason in findings.not_carried}
        for each in findings.log:
            print(f"{each}{' (undone)' * bool(each.undone)}{reasons.get(each.id, '')}")
    elif args.undo or args.redo:
        found = (next_to_undo if args.undo else next_to_redo)(findings.log)
        if found is None:
            raise InkatlasError(f"There is nothing to {'undo' if args.undo else 'redo'}.")
        edits.set_undone(workspace, found, args.undo)
        say(f"{'Undone' if args.undo else 'Redone'}: {found}")
    else:
        made = _edits(findings, args)
        edits.add_edits(workspace, findings.run.dataset, *made)
        for each in made:
            say(each)


def _edits(findings: Findings, args: argparse.Namespace) -> list[Edit]:
    for kind in ("name", "note"):
        if words := getattr(args, kind):
            label, number, text = words
            return [findings.edit(kind, label, samples=_style(findings, label, number), text=text)]
    if args.merge:
        label, *numbers = args.merge
        samples, others = (_style(findings, label, number) for number in numbers)
        return [findings.edit("merge", label, samples=samples, others=others)]
    if args.split:
        label, number = args.split
        _style(findings, label, number)
        return [findings.split_in_two(label, int(number) - 1)]
    if args.move:
        if len(args.move) < 3:
            args.usage_error("--move takes a label, a style and at least one sample")
        label, number, *names = args.move
        samples = _samples(findings, names)
        if set(findings.ink.fields["label"][samples]) != {label}:
            raise InkatlasError(f'Only samples labelled "{label}" can move between its styles.')
        if number == "new":
            return [findings.new_style(label, samples)]
        return [
            findings.edit("move", label, samples=samples, others=_style(findings, label, number))
        ]
    if args.relabel:
        return findings.edits_of("relabel", _samples(findings, args.relabel[1:]), args.relabel[0])
    return findings.edits_of(
        "exclude" if args.exclude else "restore", _samples(findings, args.exclude or args.restore)
    )


def _style(findings: Findings, label: str, number: str) -> IntArray:
    character = findings.characters.get(label)
    if character is None or not number.isdecimal() or not 0 < int(number) <= character.style_count:
        raise InkatlasError(f'"{label}" has no style {number}.')
    return character.members(int(number) - 1)


def _samples(findings: Findings, names: list[str]) -> IntArray:
    places = {name: i for i, name in enumerate(findings.ink.fields["sample"])}
    if not names or (unknown := [name for name in names if name not in places]):
        raise InkatlasError(
            f'No sample is called "{unknown[0]}".' if names else "Name some samples."
        )
    return np.unique([places[name] for name in names])
