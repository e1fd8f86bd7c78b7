"""WON's parts, replaced as docs/extending.md says."""

import re

import pytest

from synvec.extend import check
from tests.support import REPOSITORY

EXAMPLE = REPOSITORY / "docs" / "example"
DECODER = """
class Recurrent(WON):
    def make_layers(self):
        super().make_layers()
        self.lstm = torch.nn.GRU(self.dim, self.hidden, batch_first=True)

    def advance(self, previous, state, candidates):
        outputs, hidden = self.lstm(previous, state[0])
        return self.scorer(outputs, candidates).float(), (hidden, state[1])
"""


@pytest.mark.parametrize("name", ["Attentive", "Recurrent"])
def test_the_manuals_encoder_and_a_decoder_pass_the_check(tmp_path, monkeypatch, name):
    manual = (REPOSITORY / "docs" / "extending.md").read_text("utf-8")
    (encoder,) = re.findall(r"(?s)```python\n(class Attentive.*?)```", manual)
    imports = "import torch\nfrom synvec.extend import WON\n"
    (tmp_path / f"won_{name}.py").write_text(imports + encoder + DECODER)
    monkeypatch.syspath_prepend(tmp_path)
    check("model=won", f"model._target_=won_{name}.{name}")


def test_the_example_passes_the_check(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    check("model=attentive", config_dir=EXAMPLE / "conf")
