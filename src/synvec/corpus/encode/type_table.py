"""Number each distinct string (a type, as against a token) in order of first appearance."""

import numpy as np

from synvec.corpus.encode.spans import Strings


class TypeTable(dict[str, int]):
    """Each type's id, in the order of the ids."""

    def ids(self, strings: Strings) -> np.ndarray:
        """Return the id of each string. A new string gets the next free id."""
        encoded = strings.dictionary_encode()  # so that Python meets each distinct string once
        ids = [self.setdefault(name, len(self)) for name in np.array(encoded.dictionary)]
        return np.array(ids, np.int32)[encoded.indices]
