"""Fetching a data set's missing files. Each appears whole and checked, or not at all."""

import hashlib
import logging
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from synvec.errors import SynvecError
from synvec.files import replacing
from synvec.tasks.datasets.catalogue import DataFile, Dataset, dataset_named, stored_copy

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 20


def obtain(dataset: Dataset, data_dir: Path) -> Path:
    """The file or folder to read, fetched first if it is not there."""
    if found := dataset.find(data_dir):
        return found
    if dataset.url is None:
        raise SynvecError(
            f"{dataset.title} cannot be downloaded (licence: {dataset.licence}). "
            + _what_to_put_where(dataset, data_dir)
        )
    log.info("Downloading %s", describe(dataset))
    for file in dataset.missing(data_dir):
        _fetch(dataset, file, data_dir)
    return obtain(dataset, data_dir)


def obtain_file(dataset: str, name: str, data_dir: str) -> str:
    """The path of one file of a data set, for a config that uses it as a corpus."""
    entry, root = dataset_named(dataset), Path(data_dir).expanduser()
    obtain(entry, root)
    return str(stored_copy(root / entry.folder / name))


def describe(dataset: Dataset) -> str:
    return f"{dataset.title}. Licence: {dataset.licence}. Please cite {dataset.citation}."


def _fetch(dataset: Dataset, file: DataFile, data_dir: Path) -> None:
    remote = file.remote or file.name
    url = f"{dataset.url}{'' if dataset.zipped else quote(remote)}"
    with replacing(data_dir / dataset.folder / file.name) as draft:
        try:
            _download_member(url, remote, draft) if dataset.zipped else _download(url, draft)
            _verify(draft, file.sha256)
        except _Unavailable as error:
            raise SynvecError(
                f"Cannot download {dataset.title} from {url}: {error}. "
                + _what_to_put_where(dataset, data_dir)
            ) from error


class _Unavailable(Exception):
    """The address did not give the file."""


def _download(url: str, target: Path) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    try:
        download(url, str(target), None)
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "with an error")
        raise _Unavailable(f"the server answered {status}") from error
    except requests.RequestException as error:
        raise _Unavailable("no connection, or it broke off") from error


def _download_member(url: str, member: str, target: Path) -> None:
    with TemporaryDirectory() as scratch:
        _download(url, Path(scratch) / "archive.zip")
        try:
            with zipfile.ZipFile(Path(scratch) / "archive.zip") as archive:
                target.write_bytes(archive.read(member))
        except (zipfile.BadZipFile, KeyError) as error:
            raise _Unavailable(f"what came is not an archive that holds {member}") from error


def _verify(path: Path, sha256: str | None) -> None:
    with path.open("rb") as stream:
        if stream.read(256).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise _Unavailable("a web page came in place of the data")
        stream.seek(0)
        if sha256 and hashlib.file_digest(stream, "sha256").hexdigest() != sha256:
            raise _Unavailable("what came has the wrong checksum")


def _what_to_put_where(dataset: Dataset, data_dir: Path) -> str:
    names = [file.name for file in dataset.missing(data_dir)]
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    return (
        f"Put {dataset.layout or listed} in {data_dir / dataset.folder}, "
        "or set data_dir to a folder that holds the data."
    )
