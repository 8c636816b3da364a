"""The file of a saved fit: a zip of one JSON description, NumPy arrays and Parquet tables.

The description names each dataclass and its fields, so those names are part of the format. To
change one, raise `FORMAT` and translate the older description when it is read.
"""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import pandas as pd

from latent_intentions import __version__

FORMAT = 1
_DESCRIPTION = "fit.json"


def write_archive(fit: Any, path: Path) -> None:
    """Write a dataclass whole or not at all, so that a failure spares the file that was there."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        description = {"format": FORMAT, "written_by": __version__, "fit": _write(fit, archive)}
        archive.writestr(_DESCRIPTION, json.dumps(description, indent=1))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content.getvalue())
    partial.replace(path)


def read_archive(path: Path, classes: Mapping[str, type]) -> Any:
    """Rebuild what `write_archive` wrote, from these `classes` and no others."""
    if not path.is_file():
        raise ValueError(f"There is no file {path}. Give the path that the fit was saved to.")
    try:
        with ZipFile(path) as archive:
            description = json.loads(archive.read(_DESCRIPTION))
            if description["format"] <= FORMAT:
                return _read(description["fit"], archive, classes)
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, *_MISMATCHES) as error:
        raise ValueError(
            f"{path} is damaged, or is not a saved fit ({error}). Restore it from a copy, or fit "
            "and save again."
        ) from error
    raise ValueError(
        f"{path} is in format {description['format']}, from a later release, and this one reads "
        f"up to format {FORMAT}. Upgrade latent-intentions."
    )


_MISMATCHES = (KeyError, TypeError, ValueError)


def _write(value: Any, archive: ZipFile) -> Any:
    """A value as JSON, with its arrays and tables added to the archive."""
    match value:
        case np.generic():
            return value.item()
        case None | int() | float() | str():
            return value
        case np.ndarray():
            with archive.open(name := f"{len(archive.filelist)}.npy", "w") as file:
                np.save(file, value, allow_pickle=False)
            return {"array": name, "writeable": value.flags.writeable}
        case pd.DataFrame():
            archive.writestr(name := f"{len(archive.filelist)}.parquet", value.to_parquet())
            return {"table": name}
        case pd.Series():
            return {"series": _write(value.to_frame("values"), archive), "name": value.name}
        case list():
            return [_write(item, archive) for item in value]
        case tuple():
            return {"tuple": _write(list(value), archive)}
        case dict():
            return {"mapping": _write([list(pair) for pair in value.items()], archive)}
        case _ if is_dataclass(value):
            stored = {
                field.name: _write(getattr(value, field.name), archive)
                for field in fields(value)
                if field.metadata.get("stored", True)
            }
            return {"class": type(value).__name__, "fields": stored}
    raise TypeError(f"A {type(value).__name__} cannot be saved.")


def _read(stored: Any, archive: ZipFile, classes: Mapping[str, type]) -> Any:
    def read(part: Any) -> Any:
        return _read(part, archive, classes)

    match stored:
        case {"array": name, "writeable": writeable}:
            array = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            array.flags.writeable = writeable
            return array
        case {"table": name}:
            return pd.read_parquet(io.BytesIO(archive.read(name)))
        case {"series": table, "name": name}:
            return read(table)["values"].rename(name)
        case {"tuple": items}:
            return tuple(read(items))
        case {"mapping": pairs}:
            return dict(read(pairs))
        case {"class": name, "fields": members}:
            return classes[name](**{member: read(part) for member, part in members.items()})
        case list():
            return [read(item) for item in stored]
    return stored
