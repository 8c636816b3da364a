"""`make data`: bring the public studies and the reference data by pinned URL and checksum."""

import argparse
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pooch

from latent_intentions.panel.manifest import DATA, PinnedFile, read_manifest

TIMEOUT_SECONDS = 30


def fetch(file: PinnedFile, folder: Path, mirror: Path | None = None) -> None:
    """Put one verified file in `folder`, unless it is there. A failure leaves no partial file."""

    def copy(source: str, target: str, _: object) -> None:
        shutil.copyfile(source, target)

    target = folder / file.path
    # Should the fetch fail, a damaged copy must not stay behind to be loaded.
    if target.is_file() and pooch.file_hash(target) != file.sha256:
        target.replace(target.with_name(target.name + ".changed"))
    pooch.retrieve(
        str(mirror / file.path) if mirror else file.url,
        known_hash=f"sha256:{file.sha256}",
        fname=target.name,
        path=target.parent,
        downloader=copy if mirror else pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
    )


def fetch_all(
    files: Iterable[PinnedFile], folder: Path, mirror: Path | None = None
) -> dict[PinnedFile, str]:
    """Fetch every file that can be had, and give the reason for each that cannot."""
    failures = {}
    for file in files:
        try:
            fetch(file, folder, mirror)
        except OSError as error:
            failures[file] = str(error)
        except ValueError:
            failures[file] = "its checksum differs from the manifest's"
    return failures


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="make data", description=__doc__)
    parser.add_argument("--mirror", type=Path, help="copy from this folder; use no network")
    parser.add_argument("--to", type=Path, default=DATA / "raw", help="default: data/raw")
    parser.add_argument("--manifest", type=Path, default=DATA / "manifest.tsv")
    options = parser.parse_args(arguments)
    mirror = None if options.mirror is None else options.mirror.expanduser()
    if mirror is not None and not mirror.is_dir():
        parser.error(f"the mirror {mirror} is not a folder; give one laid out like data/raw")

    pooch.get_logger().setLevel("WARNING")
    files = read_manifest(options.manifest)
    missing = []
    for name in dict.fromkeys(file.id for file in files):
        failures = fetch_all((file for file in files if file.id == name), options.to, mirror)
        print(f"{name}: {'MISSING' if failures else 'ready'}", flush=True)
        for file, reason in failures.items():
            print(f"  {file.path}: {reason}", flush=True)
        if failures:
            missing.append(name)
    if missing:
        print(
            f"Missing: {', '.join(missing)}. Whatever is marked ready can be used now; "
            "run `make data` again for the rest.",
            file=sys.stderr,
        )
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
