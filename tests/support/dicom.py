import io

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

PATIENT_NAME = "Identifying^Name"


def dicom_bytes(pixels=None, *, preamble=True, **fields):
    """Return a 12-bit mammogram whose header is full of what must not be kept."""
    if pixels is None:
        pixels = np.random.default_rng(1).integers(0, 4096, (96, 128))
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.DigitalMammographyXRayImageStorageForPresentation
    dataset.set_pixel_data(np.asarray(pixels, np.uint16), "MONOCHROME2", 12)
    dataset.PatientName = dataset.StudyDescription = dataset.InstitutionName = PATIENT_NAME
    dataset.Modality, dataset.ImageLaterality = "MG", "L"
    dataset.update(fields)
    file = io.BytesIO()
    if not preamble:
        del dataset.file_meta
    dataset.save_as(file, enforce_file_format=preamble, implicit_vr=not preamble)
    return file.getvalue()
