"""After any failure during ``write``, each file has either its old or its new content."""

import os
import resource
import signal
import stat

import pytest

from tagsmith import Library, TagsmithError
from tests.builders import make_packet, make_random_image, write_jpeg
from tests.processes import RecordingReporter, make_startup_environment, run_tagsmith
from tests.writeback import make_constant_tagger, read_directory, read_hierarchy, write_words

KILL_ON_SECOND_FSYNC = """
import itertools, os, signal

call_counter = itertools.count()
os.fsync = lambda _: next(call_counter) and os.kill(os.getpid(), signal.SIGKILL)
"""

parametrize_embed = pytest.mark.parametrize("embed", [False, True], ids=["sidecar", "embedded"])


@pytest.fixture
def write_arguments(photo_directory, tmp_path, embed, exiftool):
    """The arguments of a ``write`` command that replaces three files, each larger than 50,000 bytes."""
    for seed in range(3):
        write_jpeg(photo_directory / f"{seed}.jpg", make_random_image(seed, (3000, 2000)), "dog")
        if not embed:
            (photo_directory / f"{seed}.xmp").write_bytes(make_packet(["dog"], extra_xml=f"<!--{'x' * 70_000}-->"))
    make_constant_tagger("sky").save(tmp_path / "model")
    Library(photo_directory).index(features="blocks")
    return "write", photo_directory, "--model", tmp_path / "model", "--all", "--top", 1, *["--embed"] * embed


@parametrize_embed
def test_write_resumes_after_sigkill_before_rename(photo_directory, tmp_path, write_arguments):
    before = read_directory(photo_directory)
    env = make_startup_environment(tmp_path, KILL_ON_SECOND_FSYNC) | {"TMPDIR": str(tmp_path)}
    assert run_tagsmith(*write_arguments, env=env).returncode == -signal.SIGKILL
    after = read_directory(photo_directory)
    (changed_name,) = (name for name in before if after[name] != before[name])
    assert b"tagsmith|sky" in after[changed_name]
    (temporary_name,) = after.keys() - before.keys()
    assert temporary_name.startswith(".")

    assert "Changed 2 files" in run_tagsmith(*write_arguments).stderr
    assert read_directory(photo_directory).keys() == before.keys()
    assert Library(photo_directory).rejections() == []
    assert Library(photo_directory).keywords() == {f"{seed}.jpg": ["dog"] for seed in range(3)}


@parametrize_embed
def test_full_disk_leaves_files_unchanged(photo_directory, write_arguments):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    before = read_directory(photo_directory)
    result = run_tagsmith(*write_arguments, preexec_fn=limit_file_size)
    assert result.returncode == 1
    assert read_directory(photo_directory) == before
    assert result.stderr.splitlines()[-1].startswith("tagsmith: cannot write 0.")


@parametrize_embed
def test_read_only_file_and_directory_are_skipped(photo_directory, recording_reporter, exiftool, embed):
    write_jpeg(photo_directory / "read-only/a.jpg", 0)
    write_jpeg(photo_directory / "b.jpg", 1).chmod(0o444)
    (photo_directory / "b.xmp").write_bytes(make_packet())
    (photo_directory / "b.xmp").chmod(0o444)
    (photo_directory / "read-only").chmod(0o555)
    before = read_directory(photo_directory)
    with pytest.raises(TagsmithError, match=r"cannot write .* is read-only"):
        write_words(photo_directory, "sky", embed=embed)

    write_jpeg(photo_directory / "c.jpg", 2)
    written = write_words(photo_directory, "sky", embed=embed, reporter=recording_reporter)
    assert [change.file for change in written.changes] == ["c.jpg"]
    assert [skipped.cause for skipped in written.skipped] == ["it is read-only", "its directory is read-only"]
    assert before.items() <= read_directory(photo_directory).items()
    (photo_directory / "read-only").chmod(0o755)


@parametrize_embed
@pytest.mark.parametrize("phase", ["planning", "writing"])
def test_concurrent_edit_is_not_overwritten(photo_directory, monkeypatch, exiftool, embed, phase):
    def edit_files(*_):
        for seed, name in enumerate(["a.jpg", "b.jpg"]):
            if embed:
                write_jpeg(photo_directory / name, seed, "concurrent")
            else:
                (photo_directory / f"{name}.xmp").write_bytes(make_packet(["concurrent"]))

    class EditingReporter(RecordingReporter):
        def progress(self, label, total, unit):
            if label == "Writing" and phase == "planning":
                edit_files()
            elif label == "Writing":
                monkeypatch.setattr(os, "fsync", edit_files)
            return super().progress(label, total, unit)

    write_jpeg(photo_directory / "a.jpg", 0)
    write_jpeg(photo_directory / "b.jpg", 1)
    if not embed:
        (photo_directory / "a.jpg.xmp").write_bytes(make_packet(["first"]))
    written = write_words(photo_directory, "sky", embed=embed, reporter=EditingReporter())
    assert written.changes == []
    assert [skipped.cause for skipped in written.skipped] == ["it changed since it was read"] * 2
    assert Library(photo_directory).keywords() == {"a.jpg": ["concurrent"], "b.jpg": ["concurrent"]}


def test_symlinked_sidecar_is_written_through_unless_shared_or_dangling(photo_directory, tmp_path):
    for seed, (stem, target) in enumerate({"a": "unique", "b": "shared", "c": "shared", "d": "missing"}.items()):
        write_jpeg(photo_directory / f"{stem}.jpg", seed)
        (photo_directory / f"{stem}.jpg.xmp").symlink_to(tmp_path / target)
    for target in ("unique", "shared"):
        (tmp_path / target).write_bytes(make_packet(["dog"]))
    written = write_words(photo_directory, "sky")
    assert sorted(skipped.file for skipped in written.skipped) == ["b.jpg.xmp", "c.jpg.xmp", "d.jpg.xmp"]
    assert read_hierarchy(tmp_path / "unique") == ["dog", "tagsmith|sky"]
    assert read_hierarchy(tmp_path / "shared") == []

    Library(photo_directory).undo()
    assert [(photo_directory / f"{stem}.jpg.xmp").is_symlink() for stem in "abcd"] == [True] * 4
    assert read_hierarchy(tmp_path / "unique") == []
    assert not (tmp_path / "missing").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid XML"),
        (make_packet(["dog"])[:-9], "not valid XML"),
        (b"<html/>", "not XMP"),
        (make_packet(extra_xml='<t:Marks xmlns:t="urn:tagsmith:xmp/">{"version":2}</t:Marks>'), "a newer tagsmith"),
    ],
    ids=["empty", "truncated", "html", "newer-marks"],
)
def test_unparsable_sidecar_is_reported_and_unchanged(photo_directory, recording_reporter, content, cause):
    write_jpeg(photo_directory / "a.jpg", 0)
    (photo_directory / "a.xmp").write_bytes(content)
    before = read_directory(photo_directory)
    (skipped,) = write_words(photo_directory, "sky", reporter=recording_reporter).skipped
    Library(photo_directory).undo()
    assert skipped.file == "a.xmp"
    assert cause in skipped.cause
    assert read_directory(photo_directory) == before


@parametrize_embed
def test_modes_are_preserved_and_new_sidecar_inherits_photo_mode(photo_directory, exiftool, embed):
    write_jpeg(photo_directory / "a.jpg", 0).chmod(0o600)
    write_jpeg(photo_directory / "b.jpg", 1).chmod(0o751)
    (photo_directory / "b.xmp").write_bytes(make_packet(["dog"]))
    (photo_directory / "b.xmp").chmod(0o664)
    assert len(write_words(photo_directory, "sky", embed=embed).changes) == 2 + embed
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in photo_directory.iterdir()}
    assert modes == {"a.jpg": 0o600, "b.jpg": 0o751, "b.xmp": 0o664} | ({} if embed else {"a.jpg.xmp": 0o600})
