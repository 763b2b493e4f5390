"""Roles, links and the gate, without a browser."""

import os
import sys

import numpy as np
import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from core.access import links
from core.access.roles import Role
from core.errors import InkatlasError
from core.styles.settings import AtlasSettings
from core.workspace import datasets, deleting, edits, jobs, lessons, verifiers
from core.workspace.collecting import Sitting
from core.workspace.database import Workspace
from core.workspace.jobs import Status
from tests.dashboard import LAN, serving
from tests.helpers import ROOT, TABLE, read, wait_until

DASH = [[[0, 0, 0, None], [9, 4, 1, None]]]


@pytest.fixture
def mine(workspace):
    return datasets.import_ink(workspace, "Mine", read(TABLE))[0]


def get(address, path="/", **options):
    with requests.Session() as session:
        session.trust_env = False
        method = options.pop("method", "GET")
        return session.request(method, address + path, allow_redirects=False, **options)


def connects(address, **headers):
    url = address.replace("http", "ws") + "/_stcore/stream"
    try:
        with connect(url, additional_headers=headers, proxy=None):
            return True
    except InvalidStatus:
        return False


@pytest.mark.parametrize("role", [Role.VIEW, Role.COLLECT, Role.NOBODY])
def test_only_editors_change_the_workspace(workspace, mine, role):
    held, ink = workspace.held_by(role), datasets.load_ink(workspace, mine)
    before, job = workspace.file.read_bytes(), jobs.maps_job(held, "run", "UMAP")

    def any_statement():
        with held.transaction() as db:
            db.execute("CREATE TABLE later (x INT)")

    for act in (
        lambda: datasets.import_ink(held, "Other", read(TABLE)),
        lambda: datasets.rename_dataset(held, mine.id, "Theirs"),
        lambda: deleting.delete(held, [mine.id]),
        lambda: edits.exclude_sample(held, mine.id, "a", 0),
        lambda: lessons.teach(held, "", ink),
        lambda: jobs.start_styles(held, mine.id, mine.digest, AtlasSettings()),
        any_statement,
        lambda: deleting.delete_pages(held, "any"),
        job.cancel,
        job.dismiss,
    ):
        with pytest.raises(InkatlasError, match="Your link"):
            act()
    assert workspace.file.read_bytes() == before
    assert not list(workspace.folder.glob("jobs/*/"))
    if role is Role.VIEW:
        assert datasets.load_ink(held, mine).digest == ink.digest
    else:
        for look in (held.stamp, job.status, lambda: datasets.list_datasets(held)):
            with pytest.raises(InkatlasError, match="Your link"):
                look()


def test_a_guest_writes_into_one_dataset_and_learns_nothing_of_it(workspace, mine):
    links.update(workspace.folder, collect_into="Class")
    first = Sitting.plan(workspace, "Class", "ann", {"age": "9"}, "ab", 1)
    first.save(DASH, "pen")
    guest = Sitting.plan(workspace.held_by(Role.COLLECT), "Mine", "ann", {}, "ab", 1)
    assert (guest.prompts, guest.details, len(guest.written())) == (["a", "b"], {}, 0)
    guest.save([DASH[0][::-1]], "touch")
    assert guest.written().fields["sample"].tolist() == ["ann/a/2"]
    sizes = {each.name: each.samples for each in datasets.list_datasets(workspace)}
    assert sizes == {"Class": 2, "Mine": mine.samples}
    with pytest.raises(InkatlasError, match="looking only"):
        Sitting.plan(workspace.held_by(Role.VIEW), "Class", "bo", {}, "a", 1)


def test_visitors_see_no_paths_in_errors(tmp_path):
    broken = Workspace(tmp_path / "Ann's secret project")
    broken.folder.mkdir()
    broken.file.write_text("no database")
    for role, named in ((Role.OWNER, True), (Role.EDIT, False)):
        with pytest.raises(InkatlasError, match="cannot be used") as raised:
            datasets.list_datasets(broken.held_by(role))
        assert ("secret project" in str(raised.value)) == named
    failure = f"The job failed: OSError('{ROOT}/data/x', '{broken.file}')"
    jobs.maps_job(broken, "run", "UMAP").report(Status("failed", failure))
    seen = jobs.maps_job(broken.held_by(Role.VIEW), "run", "UMAP").status().stage
    assert seen == "The job failed: OSError('(on the server)', '(on the server)')"


def test_links_are_private_and_revoked_one_by_one(workspace, cli):
    status, _, err = cli("links")
    assert (status, "not been shared" in err) == (1, True)
    old = links.update(workspace.folder, address="http://desk.test")
    assert cli("links")[1] == old.listing() + "\n"
    assert os.name == "nt" or (workspace.folder / "links.json").stat().st_mode & 0o077 == 0
    cli("links", "--revoke", "view", "--collect-into", "Class 4")
    new = links.load(workspace.folder)
    roles = [new.role_of(key) for key in (*old.keys.values(), new.keys["view"], "", "é")]
    assert roles == ["nobody", "collect", "edit", "view", "nobody", "nobody"]
    assert new.collect_into == "Class 4"
    cli("links", "--revoke", "all")
    assert not set(links.load(workspace.folder).keys.values()) & set(new.keys.values())


def test_an_unusable_host_or_proxy_is_named(cli, monkeypatch):
    monkeypatch.setenv("INKATLAS_PROXY", "")
    for flag, value in (("--host", ":::"), ("--proxy", "ink.example.org")):
        status, _, err = cli("serve", flag, value)
        assert (status, value in err) == (1, True)


def test_a_forwarded_request_is_never_the_owner(tmp_path):
    with serving(tmp_path) as address:
        assert get(address).status_code == 200
        assert connects(address, Origin=address)
        for name, value in {
            "X-Forwarded-For": "127.0.0.1",
            "X-Forwarded-Proto": "https",
            "X-Real-IP": "127.0.0.1",
            "Forwarded": "for=127.0.0.1",
            "Via": "1.1 proxy",
            "Origin": "https://ink.example.org",
        }.items():
            assert get(address, headers={name: value}).status_code == 403
            assert not connects(address, **{name: value})
        for host in ("ink.example.org", "localhost", "localhost:1"):
            assert "--proxy" in get(address, headers={"Host": host}).text
        assert not connects(address, Origin=address.replace("http", "https"))


def test_streamlit_run_off_loopback_answers_only_links(tmp_path, workspace):
    earlier = links.update(workspace.folder)  # as before a restart
    command = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py")
    with serving(tmp_path, (*command, "--server.address", LAN, "--server.port"), LAN) as address:
        printed = (tmp_path / "server.log").read_text()
        assert all(f"{address}/?key={key}" in printed for key in earlier.keys.values())
        upload = "/_stcore/upload_file/session/file"
        for path in ("/", "/data", "/media/a.csv", "/_stcore/metrics", upload, "/?key=wrong"):
            assert get(address, path, headers={"Host": "localhost"}).status_code == 403
        assert not connects(address, **{"X-Inkatlas-Key": "edit"})

        cookies = {}
        for role, key in earlier.keys.items():
            answer = get(address, f"/styles?character=%3D1&key={key}")
            assert answer.headers["Location"] == "./styles?character=%3D1"
            assert "HttpOnly" in answer.headers["Set-Cookie"]
            cookies[role] = {"Cookie": answer.headers["Set-Cookie"].split(";")[0]}
            assert connects(address, **cookies[role], Origin=address)
            assert not connects(address, **cookies[role], Origin="http://localhost:1")

        def refused(path, **options):
            answers = {
                role: get(address, path, headers=c, **options) for role, c in cookies.items()
            }
            return [role for role, answer in answers.items() if "not allow this" in answer.text]

        assert refused("/media/a.csv") == ["collect"]
        assert refused(upload, method="PUT") == ["view", "collect"]

        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/config.toml").write_text("[server]\nmaxMessageSize = 99\n")
        wait_until(lambda: "restart" in (tmp_path / "server.log").read_text())  # It is read again.
        assert connects(address, **cookies["view"], Origin=address)
        key = earlier.keys["view"]
        assert get(address, f"/?key={key}").is_redirect
        assert (tmp_path / "server.log").read_text().count(key) == 1


def test_deleting_takes_what_was_learnt_from_the_same_files(workspace, small, tmp_path, cli):
    from core.ink.writing import write_ink

    writers = small.fields["writer"]
    write_ink(
        small.take(np.flatnonzero(np.isin(writers, sorted(set(writers))[:12]))), tmp_path / "r.csv"
    )
    cli("import", tmp_path / "r.csv", "--name", "Reference")
    (stored,) = datasets.list_datasets(workspace)
    source = verifiers.stored_source(workspace, stored.id)
    verifiers.ensure_verifier(workspace, "letters", verifiers.Source("r.csv", source.documents))
    assert verifiers.stored_keys(workspace) == {verifiers.verifier_key("letters", source)}
    deleting.delete(workspace, [stored.id])
    assert verifiers.stored_keys(workspace) == set()
