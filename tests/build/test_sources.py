import io
import os
import shutil
import tarfile

import pytest

from wattbench.build.sources import Sources, pack
from wattbench.errors import InputError
from wattbench.spec.target import Target

TARGET = Target(source="src")


def names(sources, part="source"):
    kept = Sources(sources.digest, sources.archive)
    return tarfile.open(fileobj=io.BytesIO(kept.parts[part].tar)).getnames()


def test_only_names_content_and_the_right_to_run_count(project, tmp_path):
    first = pack(TARGET, [], project.folder)
    copy = shutil.copytree(project.folder, tmp_path / "copy")
    os.utime(copy / "src/main.c", (5, 5))
    (copy / "src/main.c").chmod(0o600)
    assert pack(TARGET, [], copy) == first
    (copy / "src/main.c").chmod(0o700)
    assert pack(TARGET, [], copy).digest != first.digest


def test_what_is_no_source_stays_behind(project):
    for name in (".git/HEAD", "results/a/campaign.db", "results/a/report/x", "out/CMakeCache.txt"):
        project.write(f"src/{name}", "")
    source = project.folder / "src"
    (source / "obj").mkdir()
    (source / ".#main.c").symlink_to("me@editor.123")
    (source / "loop").symlink_to(".")
    (source / "shared.h").symlink_to(project.write("shared.h", "x"))
    os.mkfifo(source / "pipe")
    assert names(pack(TARGET, [], project.folder)) == ["main.c", "obj", "shared.h"]


def test_inputs_keep_their_paths(project):
    project.write("data/a.bin", "a")
    project.write("../far/b.bin", "b")
    sources = pack(None, ["./data/a.bin", "../far", "../far/b.bin"], project.folder)
    assert names(sources, "inputs") == ["b.bin", "data/a.bin", "far/b.bin"]


def test_refusals(project):
    with pytest.raises(InputError, match=r"no folder .*srd"):
        pack(Target(source="srd"), [], project.folder)
    with pytest.raises(InputError, match=r"absent\.bin: No such file"):
        pack(None, ["absent.bin"], project.folder)
    project.write("main.c", "another")
    with pytest.raises(InputError, match=r"would replace another main\.c"):
        pack(TARGET, ["main.c"], project.folder)
    os.truncate(project.write("src/huge.iso", ""), 2**36)
    with pytest.raises(InputError, match=r"limit of 256 MiB.*huge\.iso"):
        pack(TARGET, [], project.folder)
