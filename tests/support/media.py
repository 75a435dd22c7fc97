"""Files of the kinds that cameras and photo managers write."""

import io
import struct
import zipfile
from fractions import Fraction
from xml.sax.saxutils import escape

import av
import numpy as np
import tifffile
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from tests.support.files import encoded

register_heif_opener()

NAMESPACES = {
    "tagsite": "urn:tagsite:xmp/1.0/",
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
}
LOCATION = "+48.8584+002.2945/"
IN_EXIF_DIRECTORY = ("DateTimeOriginal", "DateTimeDigitized", "OffsetTimeOriginal")


def xmp(container="Bag", **properties):
    """`dc_subject=["a"]` writes a list as `dc:subject`."""
    elements = ""
    for name, value in properties.items():
        if isinstance(value, list):
            items = "".join(f"<rdf:li>{escape(item)}</rdf:li>" for item in value)
            content = f"<rdf:{container}>{items}</rdf:{container}>"
        else:
            content = escape(str(value))
        elements += "<{0}>{1}</{0}>".format(name.replace("_", ":"), content)
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return (
        f"<x:xmpmeta {declared}><rdf:RDF><rdf:Description>{elements}"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def exif(**tags):
    block = Image.Exif()
    for name, value in tags.items():
        directory = block.get_ifd(ExifTags.IFD.Exif) if name in IN_EXIF_DIRECTORY else block
        is_windows = name.startswith("XP")
        directory[ExifTags.Base[name]] = f"{value}\0".encode("utf-16-le") if is_windows else value
    return block.tobytes()


def with_segment(jpeg, marker, data):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data + jpeg[2:]


def with_xmp(jpeg, **properties):
    return with_segment(jpeg, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp(**properties))


def with_iptc(jpeg, fields, encoding="utf-8"):
    values = [(number, text.encode(encoding)) for number, text in fields]
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, n, len(data)) + data for n, data in values)
    resource = b"8BIM" + struct.pack(">HHI", 0x0404, 0, len(block)) + block + b"\0"
    return with_segment(jpeg, 0xED, b"Photoshop 3.0\0" + resource)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def red_over_blue(width, height):
    pixels = np.zeros((height, width, 3), np.uint8)
    pixels[: height // 2, :, 0] = pixels[height // 2 :, :, 2] = 220
    return pixels


def video(format="mp4", codec="libx264", sound="aac", counterclockwise=0, **metadata):
    """Three seconds of 96 by 64 that start black, from a camera that notes where it is."""
    options = {"movflags": "use_metadata_tags"} if format == "mov" else {}
    with av.open(data := io.BytesIO(), "w", format=format, options=options) as container:
        container.metadata.update(location=LOCATION, **metadata)
        pixel_format = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream = container.add_stream(codec, 5, width=96, height=64, pix_fmt=pixel_format)
        stream.options = {"x265-params": "log-level=none"} if codec == "libx265" else {}
        stream.metadata["handler_name"] = stream.metadata["comment"] = LOCATION
        if counterclockwise:
            stream.set_display_rotation(counterclockwise)
        audio = container.add_stream(sound, 48000, layout="mono")
        for number in range(15):
            frame = av.VideoFrame.from_ndarray(red_over_blue(96, 64) * (number > 1), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 144000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts, silence.time_base = 48000, 0, Fraction(1, 48000)
        container.mux([*audio.encode(silence), *audio.encode()])
    return data.getvalue()


def dng(orientation=1, packet=b"", has_preview=True):
    """A grey sensor of 640 by 480 behind a red and blue preview."""
    tags = [
        (271, "s", 0, "Maker", True),
        (272, "s", 0, "Model", True),
        (274, "H", 1, orientation, True),
        (50706, "B", 4, (1, 4, 0, 0), True),
        *([(700, "B", len(packet), packet, True)] if packet else []),
    ]
    mosaic = [(33421, "H", 2, (2, 2), True), (33422, "B", 4, (0, 1, 1, 2), True)]
    width, height = (512, 384) if has_preview else (32, 24)
    preview = encoded(Image.fromarray(red_over_blue(width, height)))
    with tifffile.TiffWriter(data := io.BytesIO()) as writer:
        writer.write(
            iter([preview]), shape=(height, width, 3), dtype=np.uint8, compression="jpeg",
            rowsperstrip=height, subfiletype=1, subifds=1, extratags=tags, metadata=None,
        )  # fmt: skip
        sensor = np.full((480, 640), 9000, np.uint16)
        writer.write(sensor, photometric="cfa", subfiletype=0, extratags=mosaic, metadata=None)
    return data.getvalue()
