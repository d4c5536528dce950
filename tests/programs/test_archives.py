"""Archives on disk: each format, and those that are damaged or past the budget."""

import gzip
import io
import os
import tarfile
import zipfile

import pytest

from shellguard.programs.archives import formats
from tests.support import sandbox


def tar_of(*names, size=0):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = size
            archive.addfile(member, io.BytesIO(bytes(size)))
    return data.getvalue()


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_compressed_tar(scratch, mode):
    with tarfile.open(scratch.project / "a", mode) as archive:
        archive.add(scratch.project / "notes.txt", "./docs/é" + "x" * 120)
    assert scratch.changes("tar xf a") == ["docs/é" + "x" * 120]


@pytest.mark.parametrize(
    ("make", "unpack"),
    [
        ("echo notes.txt | cpio -oH newc", "cpio -i < ../a"),
        ("ar rc a notes.txt; cat a", "ar x ../a"),
    ],
)
def test_other_formats(scratch, make, unpack):
    sandbox.require(unpack.split()[0])
    data = sandbox.run(f"({make}) | od -An -v -tx1", scratch).stdout
    (scratch.project / "a").write_bytes(bytes.fromhex(data))
    assert scratch.changes(f"cd docs && {unpack}") == ["docs/notes.txt"]


@pytest.mark.parametrize(
    ("data", "changes"),
    [
        (b"", ["…"]),
        (b"PK\3\4 damaged", ["…"]),
        (b"\x1f\x8b damaged", ["…"]),
        (b"BZh damaged", ["…"]),
        (b"\xfd7zXZ damaged", ["…"]),
        (b"!<arch>\n" + b"x" * 60, ["…"]),
        (b"070701 damaged", ["…"]),
        (gzip.compress(tar_of("x", "y", size=2000))[:-30], ["…"]),
        (tar_of("x")[:512] + b"?" * 512 + tar_of("y"), ["x", "…"]),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_damaged_archive_may_hold_anything(scratch, data, changes):
    (scratch.project / "a").write_bytes(data)
    assert scratch.changes("tar xf a")[-len(changes) :] == changes


def test_bomb_is_not_inflated_past_the_budget(scratch, monkeypatch):
    monkeypatch.setattr(formats, "MAX_GZIP", 100_000)
    (scratch.project / "a").write_bytes(gzip.compress(tar_of("x", "y", size=200_000)))
    assert scratch.changes("tar xf a") == ["x", "…"]


def test_endless_empty_streams_are_not_read_past_the_budget(scratch, monkeypatch):
    monkeypatch.setattr(formats, "MAX_COMPRESSED", 10_000)
    (scratch.project / "a").write_bytes(gzip.compress(b"") * 20_000 + gzip.compress(tar_of("x")))
    assert scratch.changes("tar xf a") == ["…"]


def test_zip_with_a_huge_directory_is_not_read(scratch, monkeypatch):
    monkeypatch.setattr(formats, "MAX_PIECE", 1000)
    with zipfile.ZipFile(scratch.project / "a.zip", "w") as archive:
        for number in range(100):
            archive.writestr(str(number), "")
    assert scratch.changes("unzip a.zip -d build") == ["build/…"]


def test_many_members_merge_but_a_protected_one_stands_out(scratch):
    names = [f"vendor/{number}.c" for number in range(3000)]
    (scratch.project / "a").write_bytes(tar_of(*names))
    (scratch.project / "b").write_bytes(tar_of(*names, ".env"))
    assert scratch.check("tar xf a").decision == "pass"
    assert scratch.check("tar xf b").decision == "deny"


def test_fifo_is_never_opened(scratch):
    os.mkfifo(scratch.project / "a")
    assert scratch.changes("tar xf a -C build") == ["build/…"]


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("curl -L https://example.com/a.tgz | tar xz", "ask"),
        ("curl -L https://example.com/a.tgz | tar xz -C build", "pass"),
        ("curl -L https://example.com/a.tgz | tar xz tool", "pass"),
        ("curl -L https://example.com/a.tgz | tar xz -C secrets", "deny"),
        ("curl -LO https://example.com/a.zip && unzip a.zip", "ask"),
        ("make && tar xf made.tar", "ask"),
        ("make && tar c made | tar x -C config --strip-components 1", "ask"),
        ("tar xf docs.tar && sh docs/guide.md", "pass"),
        ("mv bundle.tar b.tar && tar xf b.tar", "deny"),
        ("gzip bundle.tar && gunzip bundle.tar.gz && tar xf bundle.tar", "deny"),
        ("gzip docs.tar && tar xf docs.tar.gz", "pass"),
    ],
)
def test_decision(world, command, decision):
    assert world.check(command).decision == decision
