"""model2vec's vectors from the same teacher, at its defaults, as a word2vec text file.

    python benchmarks/with_model2vec.py english.txt out.txt [TASK_FILE ...]

It needs `pip install 'model2vec[distill]'`, in an environment of its own. The file has the text's
words of five uses or more, and then those of the task files, since model2vec can encode any word.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

from model2vec.distill import distill

if __name__ == "__main__":
    text, out, *others = map(Path, sys.argv[1:])
    start = time.perf_counter()
    model = distill(model_name="sentence-transformers/all-MiniLM-L6-v2")
    print(f"Distilled in {time.perf_counter() - start:.0f} s")
    counts = Counter(text.read_text("utf-8").lower().split())
    words = [word for word, count in counts.most_common() if count >= 5]
    for file in others:
        words += re.findall(r"\S+", file.read_text("utf-8", "replace").lower())
    words = list(dict.fromkeys(words))
    rows = (
        " ".join([word, *map(str, row)])
        for word, row in zip(words, model.encode(words), strict=True)
    )
    out.write_text("\n".join(rows) + "\n", "utf-8")
