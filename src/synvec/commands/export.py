"""Write vectors in a format that other tools read."""

import logging

from omegaconf import DictConfig

from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.runs.best import reference_to
from synvec.runs.directory import refuse_overwriting
from synvec.vectors.export import check_format, export
from synvec.vectors.postprocessing import check_postprocessing

log = logging.getLogger(__name__)


def run(config: DictConfig) -> None:
    check_format(config.format, config.dtype)
    check_postprocessing(**config.postprocess)  # before a large file is read
    reference = reference_to(str(config.vectors), config)
    source = reference.path
    out = as_path(config.out)
    refuse_overwriting(out)
    # A run may take an export beside its vectors, which refuse_overwriting protects.
    is_source = out.exists() and out.resolve().is_relative_to(source.resolve())
    if is_source and not (source / "run.json").exists():
        raise SynvecError(f"Writing to {out} would destroy the vectors read. Choose another out.")
    vectors = reference.vectors.postprocessed(**config.postprocess)
    card = ""
    if config.format == "hub":
        from synvec.report.model_card import model_card  # its imports would slow the other formats

        card = model_card(source, vectors)
    for note in export(vectors, config.format, out, card, config.dtype):
        log.warning("%s", note)
    log.info("Wrote %s vectors of %d dimensions to %s", f"{len(vectors):,}", vectors.dim, out)
