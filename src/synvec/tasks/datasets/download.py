"""Downloading a data set's missing files. Each appears whole and checked, or not at all."""

import logging
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from zipfile import BadZipFile

from requests import RequestException

from synvec.disk.files import as_path, replacing
from synvec.errors import SynvecError
from synvec.tasks.datasets.catalogue import DataFile, Dataset, dataset_named, stored_copy

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 20


def obtain(dataset: Dataset, data_dir: Path) -> Path:
    """Return the file or folder to read, and download it first if it is not there."""
    if found := dataset.find(data_dir):
        return found
    missing = dataset.missing(data_dir)
    folder = data_dir / dataset.folder
    names = ", ".join(file.name for file in missing[:3])
    if len(missing) > 3:
        names += f" and {len(missing) - 3} more"
    remedy = (
        f"Put {dataset.layout or names} in {folder}, or set data_dir to a folder that holds the "
        "data."
    )
    if dataset.url is None:
        raise SynvecError(
            f"{dataset.title} cannot be downloaded (licence: {dataset.licence}). {remedy}"
        )
    log.info("Downloading %s", describe(dataset))
    for file in missing:
        url = dataset.url if dataset.zipped else dataset.url + quote(file.remote or file.name)
        try:
            _download(url, file, dataset.zipped, folder)
        except (RequestException, ValueError, KeyError, BadZipFile) as error:
            raise SynvecError(
                f"Cannot download {dataset.title} from {url}: {_cause(error)}. {remedy}"
            ) from error
    return obtain(dataset, data_dir)


def obtain_file(dataset: str, name: str, data_dir: str) -> str:
    """Return the path of one file of a data set, for a config that uses it as a corpus."""
    folder = obtain(dataset_named(dataset), as_path(data_dir))
    return str(stored_copy(folder / name))


def describe(dataset: Dataset) -> str:
    return f"{dataset.title}. Licence: {dataset.licence}. Please cite {dataset.citation}."


def _download(url: str, file: DataFile, zipped: bool, folder: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS)
    with replacing(folder / file.name) as draft, TemporaryDirectory() as scratch:
        path = pooch.retrieve(url, None, "file", scratch, downloader=downloader)
        if zipped:
            [path] = pooch.Unzip([file.remote])(path, "download", None)
        pooch.hashes.hash_matches(path, file.sha256, strict=True)
        shutil.copyfile(path, draft)


def _cause(error: Exception) -> str:
    if not isinstance(error, RequestException):
        return "what came has the wrong checksum or contents"
    if error.response is None:
        return "no connection, or it broke off"
    return f"the server answered {error.response.status_code}"
