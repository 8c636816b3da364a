"""Digests that tell whether a stored result still belongs to its inputs."""

import hashlib
from pathlib import Path


def digest(*parts: object) -> str:
    """A digest of plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def digest_files(path: Path, pattern: str = "*") -> str:
    """A digest of a file's content, or of the names and contents in a folder."""
    files = [path] if path.is_file() else sorted(f for f in path.rglob(pattern) if f.is_file())
    return digest(*((file.relative_to(path).as_posix(), _content(file)) for file in files))


def _content(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
