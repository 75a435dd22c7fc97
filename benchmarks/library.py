"""A folder of small keyworded JPEGs, as a photographer's catalogue program leaves them."""

import io
import struct
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

IN_A_DIRECTORY = 200
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def fill(root: Path, count: int) -> list[list[str]]:
    """Write the files, each with its own pixels, date and keywords. Return the keywords."""
    random, lists = np.random.default_rng(0), []
    for number in range(count):
        taken = datetime(2005, 1, 1) + timedelta(minutes=97 * number)
        words = [f"word{each}" for each in dict.fromkeys(random.zipf(1.3, 6) % 5000)]
        exif = Image.Exif()
        exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Nikon", f"Z {number % 3 + 5}"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %X}"
        pixels = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8)).resize((64, 48))
        pixels.save(jpeg := io.BytesIO(), "JPEG", exif=exif)
        items = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
        packet = b"http://ns.adobe.com/xap/1.0/\0" + XMP.format(items).encode()
        segment = struct.pack(">HH", 0xFFE1, len(packet) + 2) + packet
        directory = number // IN_A_DIRECTORY
        path = root / f"{directory // 25:02}/trip {directory}/DSC_{number % 10_000:04}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg.getvalue()[:2] + segment + jpeg.getvalue()[2:])
        lists.append(words)
    return lists
