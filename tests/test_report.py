import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from playwright.sync_api import expect

from core.arrays import texts
from core.errors import InkatlasError
from core.findings import Findings
from core.ink.collection import Ink
from core.report import privacy
from core.report.choices import SECTIONS, Choices
from core.report.differences import differences
from core.report.document import report_html
from core.report.figures import figures
from core.report.packs import selection_ink, table_files
from tests.helpers import findings_of, picture, rows


def words(html):
    """What a reader sees."""
    body = html.decode().partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<svg.*?</svg>|<[^>]+>", "", body, flags=re.S)).split())


def with_fields(ink, **fields):
    return replace(ink, fields={**ink.fields, **{k: texts(v) for k, v in fields.items()}})


def with_edits(findings, *edits):
    return Findings.of(findings.run, findings.imported, findings.found, edits)


@pytest.fixture(scope="module")
def plain(small):
    return findings_of(small)


@pytest.fixture(scope="module")
def private(small):
    """Everything that must not get out has ZZ in it. The names are made up."""
    numbers = small.writer_codes
    names = [f"Zz{chr(97 + n // 26)}{chr(97 + n % 26)}x Pupil" for n in numbers]
    ink = with_fields(
        small,
        writer=names,
        sample=(f"/home/ZZ/{name}.dat:{i}" for i, name in enumerate(names)),
        email=(f"ZZ{n}@example.org" for n in numbers),
        phone=(f"77700{n:02}" for n in numbers),
        diagnosis=("ZZ rare" if n < 4 else "none" for n in numbers),
        document=(f"ZZ{n % 2}" for n in numbers),
        batch=(f"ZZ{n % 2}.csv" for n in numbers),
        partner=(names[np.argmax(numbers == n % 2)] for n in numbers),
        teacher=(f"Ms ZZ{n % 2}" for n in numbers),
    )
    start = findings_of(ink)
    first, second = (start.characters["b"].members(style) for style in (0, 1))
    return with_edits(
        start,
        start.edit("name", "b", samples=first, text="ZZ before"),
        start.edit("name", "b", samples=first, text="zzabx’s loop"),
        start.edit("name", "b", samples=second, text="as in ZZ.csv, by Zzacx Pupil"),
        start.edit("note", "b", samples=first, text="The ZZ child; see Zzadx"),
    )


def test_the_opening_sentences_are_computed_from_the_run(plain):
    text, counts = words(report_html(plain)), [c.style_count for c in plain.characters.values()]
    assert f"found {sum(counts)} styles in 360 samples of 3 characters by 60 writers" in text
    leads = [np.mean(c.clustering.styles == 0) for c in plain.characters.values()]
    assert f"covers {np.mean(leads):.0%} of its samples on average" in text
    own, others = [], []
    for character in (c for c in plain.characters.values() if c.style_count > 1):
        styles, writers = character.clustering.styles, plain.ink.writer_codes[character.samples]
        pairs = np.triu_indices(len(styles), 1)
        alike, one = (np.equal.outer(each, each)[pairs] for each in (styles, writers))
        own, others = [*own, alike[one].mean()], [*others, alike[~one].mean()]
    assert f"share a style {np.mean(own):.0%} of the time" in text
    assert f"do so {np.mean(others):.0%} of the time" in text
    places = [
        text.rindex(SECTIONS[key]) for key in ("alphabet", "styles", "metrics", "groups", "about")
    ]
    assert places == sorted(places)


def test_the_author_picks_words_characters_and_sections(plain):
    choices = Choices("My <b>title", "First\n\nSecond", "Thanks", ["z"], ["styles", "about"])
    html = report_html(plain, choices)
    text = words(html)
    assert "My <b>title" in text and "FirstSecond" in text and "Thanks" in text
    assert "120 samples of 1 character" in text and "left out 2 other characters" in text
    assert re.findall("Styles of “(.)”", text) == ["z"]
    assert not re.search(b'<table|class="(plan|clusters|card|differences)"', html)
    with pytest.raises(InkatlasError, match='no character "q"'):
        report_html(plain, Choices(characters=["q"]))


def test_nothing_that_is_shared_names_anyone_by_default(private):
    html = report_html(private, name="ZZ school")
    shared = {"report": re.sub(rb'd="[^"]*"', b"", html)}
    shared |= table_files(private, ["styles", "assignments", "writers", "groups", "codes"], "csv")
    shared |= {
        f.name: f.draw().encode()
        for f in figures(private)
        if f.label in (None, "b") and "chart-" not in f.name
    }
    shared["ink"] = repr(
        {k: v.tolist() for k, v in selection_ink(private, private.included, False).fields.items()}
    ).encode()
    for name, content in shared.items():
        assert not re.search(rb"zz|pupil|\b77700\d\d\b|/home|synthetic-", content, re.I), name
    named = privacy.pseudonyms(private.ink)
    assert f"{named['Zzabx Pupil']}’s loop" in words(html)
    assert f"as in a file, by {named['Zzacx Pupil']}" in words(html)
    assert "By “hand”" in words(html) and "Notes written: 1" in words(html)


def test_notes_and_real_ids_show_only_when_asked_for(private):
    text = words(report_html(private, Choices(style_notes=True)))
    assert "The ZZ child; see Writer" in text
    html = report_html(private, Choices(real_ids=True), name="ZZ school")
    assert b"<title>/home/ZZ/" in html and "ZZ school" in words(html)
    assert "zzabx’s loop" in words(html) and "ZZ child" not in words(html)
    assert differences(private, ["teacher"])[0].compared.groups == ["Ms ZZ0", "Ms ZZ1"]


def test_pseudonyms_follow_neither_the_names_nor_the_files_order(plain):
    named = privacy.pseudonyms(plain.ink)
    assert sorted(named.values()) == [f"Writer {n:02}" for n in range(1, 61)]
    ranks = np.argsort([named[writer] for writer in sorted(named)])
    assert abs(np.corrcoef(ranks, np.arange(60))[0, 1]) < 0.4
    assert named != privacy.pseudonyms(replace(plain.ink, xy=plain.ink.xy + 1))
    late = replace(plain.ink, channels={"t": plain.ink.channels["t"] + 1.7e9})
    ink = selection_ink(replace(plain, ink=late, imported=late), plain.included, False)
    assert ink.fields["writer"].tolist() == sorted(ink.fields["writer"])
    assert ink.channels["t"].max() < 60


@pytest.mark.parametrize("name", ["up/down/up", "e.g. 180 degrees", "a1", "../a", "pupil's 2"])
def test_a_name_that_gives_nobody_away_is_left_alone(private, name):
    assert privacy.scrubbed(private.ink, [name]) == {name: name}


def test_a_style_of_a_few_writers_is_not_traced_to_their_group(plain):
    own = plain.ink.writer_codes[plain.characters["b"].samples] == 0
    edited = with_edits(plain, plain.new_style("b", plain.characters["b"].samples[own]))
    (hand,) = differences(edited)
    shares = hand.compared.shares[:, : edited.characters["b"].style_count]
    assert np.isnan(shares[:, -1]).all() and np.isfinite(shares[:, 0]).all()


def test_ages_come_in_order_and_not_the_oldest_writers(plain):
    ages = (str(87 if n == 0 else 6 + n % 9) for n in plain.ink.writer_codes)
    (age,) = differences(replace(plain, ink=with_fields(plain.ink, age=ages)), ["age"])
    assert age.compared.groups == ["8 or less", "9 to 11", "12 or more"]
    assert list(age.sizes.values()) == [20, 21, 19]


def test_a_character_written_once_is_not_called_the_plainest(plain):
    edited = with_edits(plain, *plain.edits_of("relabel", np.arange(1), "q"))
    opening = words(report_html(edited, Choices(sections=[])))
    assert "“q”" not in opening and "leaves out 1 character with fewer than 20" in opening


def test_one_unlabelled_sample_makes_a_report():
    text = words(report_html(findings_of(Ink.from_strokes([[np.zeros((1, 2))]]))))
    assert "found 1 style in 1 unlabelled sample" in text and "Groups of writers" not in text


def test_the_command_writes_the_report_and_its_key(cli, three, tmp_path):
    out, key = tmp_path / "r.html", tmp_path / "key.csv"
    flags = ["--title", "Year 4", "--characters", "b", "s", "--groups", "Hand", "--key", key]
    assert cli("report", three, "--out", out, *flags)[0] == 0
    shown = set(re.findall(r"Writer \d+", out.read_text(encoding="utf-8")))
    assert shown and shown <= {row["writer_pseudonym"] for row in rows(key)}
    assert "Year 4" in words(out.read_bytes()) and "“z”" not in words(out.read_bytes())
    assert rows(tmp_path / "out/assignments.csv")[0]["writer"] == "synthetic-01"
    status, _, said = cli("report", three, "--out", out, "--groups", "age")
    assert status == 1 and "These do: hand" in said
    assert cli("report", three, "--out", out, "--key", three)[0] == 1
    assert "open that file and print" in cli("report", three, "--out", tmp_path / "r.pdf")[2]


def test_it_replays_and_prints_on_a_phone_without_script_or_network(browser, plain, tmp_path):
    import pypdfium2

    (tmp_path / "r.html").write_bytes(report_html(plain, Choices(title="x" * 90)))
    phone = {"viewport": {"width": 320, "height": 700}, "has_touch": True}
    with browser.new_page(offline=True, java_script_enabled=False, **phone) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.locator(".card").last.tap()
        expect(page.get_by_role("heading", name="Styles of “z”")).to_be_in_viewport()
        still = page.locator("#r3s1 > g")
        expect(still).to_have_css("opacity", "1")
        page.locator("#r3s1").tap()
        expect(still).to_have_css("opacity", "0.12")
        pdf = pypdfium2.PdfDocument(page.pdf(format="A4"))
    printed = [each.get_textpage().get_text_range() for each in pdf]
    assert len(requests) == 1 and len(printed) <= 7
    assert "".join(printed).count("Before the merge:") == 3 and "Data and method" in printed[-1]


def test_crops_show_in_the_report(browser, small, tmp_path):
    images = [picture(small, i, 225, 70, kind="JPEG") for i in small.characters["z"][:12]]
    (tmp_path / "r.html").write_bytes(report_html(findings_of(Ink.from_images(images))))
    with browser.new_page(offline=True) as page:
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "r.html").as_uri())
        decoded = """e => {
            const image = new Image();
            image.src = e.href.baseVal;
            return image.decode().then(() => image.width);
        }"""
        assert page.locator(".typical image").first.evaluate(decoded) == 96
    assert complaints == []
