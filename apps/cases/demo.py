"""A small case base for the demo. Every case and image in it is made up by this module."""

import io

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from apps.accounts.models import Member
from apps.cases.models import CaseBase
from apps.cases.services import bases, images, importing
from apps.cases.sources import ImportFiles
from apps.files.tables import write_table

SLUG = "synthetic-demo"
PATIENTS = 60
WITH_IMAGES = 16
SIDE = 256
# Findings, their assessment, and an invented chance of being malignant.
PATTERNS = [
    (["vascular"], "2", 0.0),
    (["lucent centered"], "2", 0.0),
    (["punctate", "regional"], "3", 0.05),
    (["punctate", "clustered"], "3", 0.1),
    (["amorphous", "clustered"], "4B", 0.25),
    (["amorphous", "segmental"], "4B", 0.35),
    (["fine pleomorphic", "clustered"], "4B", 0.45),
    (["fine pleomorphic", "segmental"], "4C", 0.7),
    (["fine linear branching", "linear"], "5", 0.95),
    (["oval", "circumscribed"], "3", 0.03),
    (["lobulated", "obscured"], "4A", 0.15),
    (["irregular", "indistinct"], "4C", 0.7),
    (["irregular", "spiculated"], "5", 0.95),
]


def load_demo_cases(owner: Member) -> CaseBase | None:
    """Add the base for `owner`, unless the site has it already."""
    if CaseBase.objects.filter(slug=SLUG).exists():
        return None
    title = "Synthetic demo cases"
    description = "Made up for the demo: no case, image or outcome here is of a real patient."
    base = bases.create_base(actor=owner, slug=SLUG, title=title, description=description)
    random = np.random.default_rng(5)
    patterns = [PATTERNS[number % len(PATTERNS)] for number in range(PATIENTS * 4 // 3)]
    rows = [
        [
            f"synthetic-{number + 1:03}",
            f"demo-{number % PATIENTS + 1:02}",
            [*findings, f"BI-RADS {assessment}"],
            "malignant" if random.random() < chance else "benign",
            "Synthetic.",
        ]
        for number, (findings, assessment, chance) in enumerate(patterns)
    ]
    table = write_table(["reference", "patient", "terms", "outcome", "notes"], rows)
    importing.import_cases(actor=owner, base=base, source=ImportFiles(b"".join(table)))
    for case, (findings, _, _) in zip(base.cases.all()[:WITH_IMAGES], patterns, strict=False):
        image, _is_new = images.add_image(actor=owner, case=case, file=_drawn(findings, random))
        images.confirm_image(actor=owner, image=image)
    return base


def _drawn(findings: list[str], random: np.random.Generator) -> io.BytesIO:
    """Draw cloudy tissue with a blob for a mass, or bright specks for calcifications."""
    tissue = sum(gaussian_filter(random.normal(size=(SIDE, SIDE)), s) * s for s in (1, 4, 16))
    grey = 0.35 + tissue * random.uniform(0.04, 0.12)
    finding = np.zeros((SIDE, SIDE))
    if findings[0] in ("oval", "lobulated", "irregular"):
        down, across = np.mgrid[:SIDE, :SIDE] - SIDE / 2
        ragged = tissue * (25 if findings[0] == "irregular" else 4)
        finding = gaussian_filter(0.3 * (np.hypot(across, 1.3 * down) + ragged < 50), 3)
    else:
        spread = {"clustered": (16, 16), "linear": (5, 45), "segmental": (15, 45)}
        specks = random.normal(SIDE / 2, spread.get(findings[-1], (55, 55)), (30, 2))
        finding[tuple(specks.clip(0, SIDE - 1).astype(int).T)] = 4
        finding = gaussian_filter(finding, 1.2)
    file = io.BytesIO()
    Image.fromarray(((grey + finding).clip(0, 1) * 255).astype(np.uint8)).save(file, "PNG")
    return file
