"""A base as a table, or as a zip of the table and its images. Both import again."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.utils.translation import gettext as _

from apps.cases import scans
from apps.cases.models import CaseBase, CaseImage
from apps.cases.selectors import shown
from apps.cases.tables import EXPORT_COLUMNS, ImageCell
from apps.files.dicom import Scan
from apps.files.tables import write_table
from apps.files.zipping import StreamedZip


def export_table(base: CaseBase, images: Mapping[int, list[str]] | None = None) -> Iterator[bytes]:
    """Yield a plain case table, with labels by which another site finds this one's own terms."""
    rows = []
    for each in shown(base, base.cases.all()):
        case = each.case
        row = [case.reference, case.patient, each.ids, each.labels, case.outcome, case.notes]
        rows.append(row if images is None else [*row, images[case.pk]])
    return write_table(EXPORT_COLUMNS if images is None else [*EXPORT_COLUMNS, "image"], rows)


def note_on_unconfirmed(base: CaseBase) -> str:
    count = CaseImage.objects.filter(case__base=base, confirmed=False).count()
    message = _("Images left out, since their uploaders have not confirmed them: %d.")
    return message % count if count else ""


def export_zip(base: CaseBase, problems: list[str]) -> Iterator[bytes]:
    """Yield the zip as it is made. Images that are not confirmed stay with their uploaders.

    One that cannot be read is named in `problems`, and in the zip.
    """
    images = list(CaseImage.objects.filter(case__base=base, confirmed=True))
    cells = defaultdict(list)
    for image in images:
        marks = {"region": image.region, "levels": image.set_levels}
        cells[image.case_id].append(str(ImageCell(exported_name(base, image.pk), marks)))
    with StreamedZip(compression=zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("cases.csv", b"".join(export_table(base, cells)))
        for image in images:
            yield archive.take()
            name = exported_name(base, image.pk)
            try:
                scan = scans.load(image)
            except scans.LOAD_ERRORS:
                problems.append(_("%s is left out: it is lost, damaged or just deleted.") % name)
            else:
                archive.writestr(name, _as_dicom(scan))
        if notes := list(filter(None, [*problems, note_on_unconfirmed(base)])):
            archive.writestr("problems.txt", "\n".join([*notes, ""]))
    yield archive.take()


def exported_name(base: CaseBase, image: int) -> str:
    """An import knows the base's own images by this, as a black-out changes their pixels."""
    return f"images/{base.uid.hex[:8]}-{image}.dcm"


def _as_dicom(scan: Scan) -> bytes:
    """No other format that is read holds all 16 bits, the window and the coded fields."""
    from pydicom import Dataset, uid

    dataset = Dataset()
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.StudyInstanceUID, dataset.SeriesInstanceUID = uid.generate_uid(), uid.generate_uid()
    for name, value in scan.fields.items():
        setattr(dataset, name, [value, value] if name == "PixelSpacing" else value)
    dataset.pop("NumberOfFrames", None)
    black, white = scan.window
    dataset.WindowWidth, dataset.WindowCenter = white - black + 1, (black + white + 1) / 2
    dataset.set_pixel_data(scan.pixels, "MONOCHROME2" if scan.pixels.ndim == 2 else "RGB", 16)
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()
