"""Writes a report's files, and removes those of an earlier report, but no others."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

MANIFEST = ".wattbench-files"
_OURS = re.compile(r"(?:tables/|figures/)?[\w-]+\.\w+", re.ASCII)


def replace_report(out: Path, files: Mapping[str, bytes]) -> None:
    manifest = out / MANIFEST
    listed = manifest.read_text("utf-8", "replace").split() if manifest.exists() else []
    earlier = set(filter(_OURS.fullmatch, listed))
    # On a file system that ignores case, an earlier file may answer to a new name.
    spellings = {name.lower() for name in earlier}
    for name in files:
        path = out / name
        if name.lower() not in spellings and (path.exists() or path.is_symlink()):
            raise FileExistsError(
                f"{path} was not written by a report and would be overwritten; "
                "move it, or choose another folder with --out"
            )
    out.mkdir(parents=True, exist_ok=True)
    # Listed before they are written, so that an interrupted report can be made again.
    _list(manifest, {*earlier, *files})
    for name in earlier:
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_bytes(content)
    _list(manifest, files)
    for folder in {(out / name).parent for name in earlier} - {out}:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _list(manifest: Path, names: Iterable[str]) -> None:
    manifest.write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
