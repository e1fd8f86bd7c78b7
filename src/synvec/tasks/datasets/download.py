"""Fetching a data set's missing files. Each appears whole and checked, or not at all."""

import logging
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from zipfile import BadZipFile

from requests import RequestException

from synvec.disk.files import replacing
from synvec.errors import SynvecError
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
    url = f"{dataset.url}{'' if dataset.zipped else quote(file.remote or file.name)}"
    with replacing(data_dir / dataset.folder / file.name) as draft, TemporaryDirectory() as scratch:
        try:
            shutil.copyfile(_retrieve(url, file, dataset.zipped, scratch), draft)
        except (RequestException, ValueError, KeyError, BadZipFile) as error:
            raise SynvecError(
                f"Cannot download {dataset.title} from {url}: {_cause(error)}. "
                + _what_to_put_where(dataset, data_dir)
            ) from error


def _retrieve(url: str, file: DataFile, zipped: bool, folder: str) -> str:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    if not zipped:
        return pooch.retrieve(url, file.sha256, "file", folder, downloader=downloader)
    [member] = pooch.retrieve(url, None, "file", folder, pooch.Unzip([file.remote]), downloader)
    pooch.hashes.hash_matches(member, file.sha256, strict=True)
    return member


def _cause(error: Exception) -> str:
    if not isinstance(error, RequestException):
        return "what came has the wrong checksum or contents"
    if error.response is None:
        return "no connection, or it broke off"
    return f"the server answered {error.response.status_code}"


def _what_to_put_where(dataset: Dataset, data_dir: Path) -> str:
    names = [file.name for file in dataset.missing(data_dir)]
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    return (
        f"Put {dataset.layout or listed} in {data_dir / dataset.folder}, "
        "or set data_dir to a folder that holds the data."
    )
