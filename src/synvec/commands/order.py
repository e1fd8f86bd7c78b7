"""Put shuffled words in order with a trained WON."""

from omegaconf import DictConfig

from synvec.config.composing import output_dir
from synvec.errors import SynvecError
from synvec.runs.best import resolve_run
from synvec.runs.directory import Run
from synvec.tasks.ordering import Orderer
from synvec.training.trained_model import load_model


def run(config: DictConfig) -> str:
    path = resolve_run(str(config.run), output_dir(config))
    if not isinstance(config.text, str | int | float | None):
        raise SynvecError("""Quote the text twice, as in 'text="a is sentence short this ."'.""")
    words = [] if config.text is None else str(config.text).split()
    if not words:
        raise SynvecError("The text is empty. Give some words, with spaces between them.")
    orderer = load_model(Run(path))
    if not isinstance(orderer, Orderer):
        raise SynvecError(f"{path} is no trained WON. Give a finished run of model=won.")
    if len(words) > orderer.max_length:
        raise SynvecError(
            f"The text has {len(words)} words, and this model learnt from sentences of "
            f"{orderer.max_length} at most. Give one sentence at a time."
        )
    sentence = " ".join(orderer.order([words], config.beam)[0])
    print(sentence)
    return sentence
