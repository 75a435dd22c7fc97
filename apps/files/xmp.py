"""Reading XMP, from inside a file or from a sidecar."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from xml.etree.ElementTree import Element

from defusedxml import ElementTree
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.dates import first_time
from apps.files.metadata import Metadata, stars

MAX_XMP_BYTES = 20 * 2**20
RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "tagsite": "urn:tagsite:xmp/1.0/",
}
_PREFIXES = {"{" + address: prefix for prefix, address in NAMESPACES.items()}
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


class Xmp:
    """The top-level properties of some XMP packets. Each is a list of texts, by prefixed name."""

    def __init__(self) -> None:
        self.properties: dict[str, list[str]] = defaultdict(list)

    def add(self, packet: bytes) -> None:
        for description in _parse(packet).iterfind(f".//{RDF}RDF/{RDF}Description"):
            for name, value in description.attrib.items():
                self.properties[_prefixed(name)].append(value.strip())
            for element in description:
                items = element.findall(f"*/{RDF}li") or [element]
                items.sort(key=lambda item: item.get(LANGUAGE) != "x-default")
                texts = ((item.text or "").strip() for item in items)
                self.properties[_prefixed(element.tag)] += filter(None, texts)

    def first(self, name: str) -> str:
        return next(iter(self.properties[name]), "")

    @property
    def created(self) -> str:
        """When the file was made, which stands in for an unknown date taken."""
        return self.first("xmp:CreateDate")

    @property
    def flat_keywords(self) -> list[str]:
        return self.properties["dc:subject"]

    @property
    def original_time(self) -> str:
        return self.first("exif:DateTimeOriginal")

    def metadata(self) -> Metadata:
        paths = self._paths()
        # darktable notes its own doings as tags below its name, and repeats their levels flat.
        notes = [path for path in paths if path[:1] == ["darktable"] and len(path) > 1]
        paths = [path for path in paths if path not in notes]
        noted = {*chain(*notes), *map("|".join, notes)} - {*chain(*paths)}
        return Metadata(
            title=self.first("dc:title"),
            description=self.first("dc:description"),
            taken=first_time(self.original_time, self.first("photoshop:DateCreated")),
            creator="; ".join(dict.fromkeys(self.properties["dc:creator"])),
            copyright=self.first("dc:rights"),
            rating=stars(self.first("xmp:Rating")),
            keywords=[word for word in self.flat_keywords if word not in noted],
            paths=paths,
            other={name: self.first(name) for name in self.properties if name},
        )

    def _paths(self) -> list[list[str]]:
        paths = [path.split("|") for path in self.properties["lr:hierarchicalSubject"]]
        # digiKam cannot tell a slash in a name from one between levels, but the other fields can.
        spelt = {"/".join(path) for path in paths}
        flat = set(self.flat_keywords)
        for path in self.properties["digiKam:TagsList"]:
            if path not in spelt:
                paths.append([path] if path in flat else path.split("/"))
        return [[level.strip() for level in path if level.strip()] for path in paths]


def read_sidecar(data: bytes) -> Metadata:
    xmp = Xmp()
    xmp.add(data)
    return replace(
        Metadata.merged(xmp.metadata(), Metadata(taken=first_time(xmp.created))),
        is_private=xmp.first("tagsite:Private") == "True",
        is_complete=xmp.first("tagsite:Complete") == "True",
    )


def _prefixed(name: str) -> str:
    """Return a property's name as in `dc:title`, or nothing if its namespace is not known."""
    address, _brace, local = name.rpartition("}")
    return f"{_PREFIXES[address]}:{local}" if address in _PREFIXES else ""


def _parse(packet: bytes) -> Element:
    """Return a parent of the packet's root, which may be `x:xmpmeta` or a bare `rdf:RDF`."""
    if len(packet) > MAX_XMP_BYTES:
        raise RefusedError(_("The XMP is over %(most)d MB.") % {"most": MAX_XMP_BYTES >> 20})
    if b"\0" not in packet[:4]:  # Padding is common, but in UTF-16 the zeros are part of the text.
        packet = packet[: packet.rfind(b">") + 1].lstrip()
    parent = Element("packet")
    try:
        parent.append(ElementTree.fromstring(packet, forbid_dtd=True))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise RefusedError(_("The XMP cannot be read: %(cause)s") % {"cause": error}) from error
    return parent
