"""Made-up files for `chores` to import."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.media import with_xmp

PICTURE_SIZE = (640, 480)
TAGS_ON_A_PICTURE = 6
TERMS_ON_A_CASE = 5


def write_pictures(folder: Path, count: int) -> None:
    """Each has keywords inside it, from a vocabulary with a long tail."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    for number in range(count):
        blocks = random.integers(0, 256, (6, 8, 3), dtype=np.uint8)
        jpeg = io.BytesIO()
        Image.fromarray(blocks).resize(PICTURE_SIZE).save(jpeg, "JPEG")
        keywords = [f"subject {rank}" for rank in random.zipf(1.3, TAGS_ON_A_PICTURE) % count]
        (folder / f"{number}.jpg").write_bytes(with_xmp(jpeg.getvalue(), dc_subject=keywords))


def ontology(terms: int) -> bytes:
    """An OBO file in which each term has a synonym, a definition, and one or two parents."""
    random, stanzas = np.random.default_rng(1), ["format-version: 1.2\n"]
    for term in range(terms):
        parents = {(term - 1) // 4, int(random.integers(term // 4 + 1))} if term else set()
        stanzas.append(
            f'[Term]\nid: X:{term}\nname: finding {term}\ndef: "What is seen as {term}." []\n'
            f'synonym: "sign {term}" EXACT []\n' + "".join(f"is_a: X:{each}\n" for each in parents)
        )
    return "\n".join(stanzas).encode()


def case_table(cases: int, terms: int) -> bytes:
    random, rows = np.random.default_rng(2), ["reference,patient,terms,outcome"]
    for case in range(cases):
        found = "; ".join(f"finding {term}" for term in random.choice(terms, TERMS_ON_A_CASE))
        rows.append(f"case {case},P{case // 2},{found},{random.choice(['benign', 'malignant'])}")
    return "\n".join(rows).encode()
