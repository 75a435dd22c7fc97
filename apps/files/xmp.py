"""Reading XMP, from inside a file or from a sidecar."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from xml.etree.ElementTree import Element

from defusedxml import ElementTree
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.cameras import camera_of, exposure_of, known
from apps.files.dates import first_time
from apps.files.metadata import Metadata, people_of, stars
from apps.files.places import degrees_in, place_of, position_of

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
_PREFIXES["{http://darktable.sf.net/"] = "darktable"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
MICROSOFT_REGION = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
ACDSEE = "{http://ns.acdsee.com/regions/}"
IPTC = "{" + NAMESPACES["Iptc4xmpExt"] + "}"
# For each level of a place: its usual property, and its field in IPTC's newer structures.
PLACE_LEVELS = {
    "Iptc4xmpCore:Location": "Sublocation", "photoshop:City": "City",
    "photoshop:State": "ProvinceState", "photoshop:Country": "CountryName",
}  # fmt: skip
_STRUCTURED = (
    "}Regions",
    "}RegionInfo",
    "}LocationCreated",
    "}LocationShown",
    "}PersonInImageWDetails",
)
EXPOSURE = ("exif:ExposureTime", "exif:FNumber", "exif:ISOSpeedRatings", "exif:FocalLength")
# The keywords under which digiKam and others file the people whom they recognise.
PEOPLE_ROOTS = {"people", "persons", "personen", "personnes", "personas", "persone"}
# Picasa writes the first for a face that is to be ignored, and digiKam the others.
_NOBODY = re.compile(r"(?i)f{16}|unknown|unconfirmed|ignored")
DIGIKAM_COLOURS = ("Red", "Orange", "Yellow", "Green", "Blue", "Magenta", "Gray", "Black", "White")
DARKTABLE_COLOURS = ("Red", "Yellow", "Green", "Blue", "Purple")
_COLOURS = {
    "digiKam:ColorLabel": {str(at): name for at, name in enumerate(DIGIKAM_COLOURS, 1)},
    "darktable:colorlabels": {str(at): name for at, name in enumerate(DARKTABLE_COLOURS)},
}


class Xmp:
    """The top-level properties of some XMP packets. Each is a list of texts, by prefixed name."""

    def __init__(self) -> None:
        self.properties: dict[str, list[str]] = defaultdict(list)
        # The fields of each structure in a list, such as a face or a location, by full name.
        self.structures: list[dict[str, str]] = []

    def add(self, packet: bytes) -> None:
        for description in _parse(packet).iterfind(f".//{RDF}RDF/{RDF}Description"):
            for name, value in description.attrib.items():
                self.properties[_prefixed(name)].append(value.strip())
            for element in description:
                items = element.findall(f"*/{RDF}li") or [element]
                items.sort(key=lambda item: item.get(LANGUAGE) != "x-default")
                texts = ((item.text or "").strip() for item in items)
                self.properties[_prefixed(element.tag)] += filter(None, texts)
                if element.tag.endswith(_STRUCTURED):
                    self.structures += map(_fields_of, element.iterfind(f".//{RDF}Bag/{RDF}li"))

    def first(self, name: str) -> str:
        texts = self.properties.get(name)
        return texts[0] if texts else ""

    @property
    def created(self) -> str:
        """When the file was made, which stands in for an unknown date taken."""
        return self.first("xmp:CreateDate")

    @property
    def flat_keywords(self) -> list[str]:
        return self.properties["dc:subject"]

    @property
    def dates(self) -> list[str]:
        return [self.first("exif:DateTimeOriginal"), self.first("photoshop:DateCreated")]

    def refined(self, date: str) -> str:
        """Put back the circa or the decade of an export, unless the year was changed since."""
        vague = self.first("tagsite:Taken")
        return vague if vague[:4] == date and re.fullmatch(r"\d{4}~|\d{3}0s", vague) else date

    def metadata(self) -> Metadata:
        if not any(self.properties.values()) and not self.structures:
            return Metadata()
        paths = self._paths()
        # darktable notes its own doings as tags below its name, and repeats their levels flat.
        notes = [path for path in paths if path[:1] == ["darktable"] and len(path) > 1]
        paths = [path for path in paths if path not in notes]
        noted = {*chain(*notes), *map("|".join, notes)} - {*chain(*paths)}
        return Metadata(
            title=self.first("dc:title"),
            description=self.first("dc:description"),
            taken=self.refined(first_time(*self.dates)),
            creator="; ".join(dict.fromkeys(self.properties["dc:creator"])),
            copyright=self.first("dc:rights"),
            rating=stars(self.first("xmp:Rating")),
            headline=self.first("photoshop:Headline"),
            label=self.first("xmp:Label") or self._colour(),
            people=people_of(name for name in self._people(paths) if not _NOBODY.fullmatch(name)),
            place=self._place(),
            coordinates=self._position(),
            camera=camera_of(self.first("tiff:Make"), self.first("tiff:Model")),
            lens=known(self.first("exifEX:LensModel")) or known(self.first("aux:Lens")),
            exposure=self.first("tagsite:Exposure") or self._exposure(),
            folder=self.first("tagsite:Folder"),
            keywords=[word for word in self.flat_keywords if word not in noted],
            paths=paths,
            other={name: self.first(name) for name in self.properties if name},
        )

    def _colour(self) -> str:
        colours = (names.get(self.first(name)) for name, names in _COLOURS.items())
        return next(filter(None, colours), "")

    def _people(self, paths: list[list[str]]) -> Iterator[str]:
        yield from self.properties["Iptc4xmpExt:PersonInImage"]
        for fields in self.structures:
            # A region may also be a pet, a point of focus or a bar code.
            if fields.get(f"{MWG}Type", fields.get(f"{ACDSEE}Type", "Face")).lower() == "face":
                yield fields.get(f"{MWG}Name") or fields.get(f"{ACDSEE}Name", "")
            yield fields.get(f"{MICROSOFT_REGION}PersonDisplayName", "")
            yield fields.get(f"{IPTC}PersonName", "")
        # An export lists all its people. A keyword may be left from one who was taken off.
        if self.first("tagsite:KnowsLaterFields") != "True":
            filed = [path for path in paths if len(path) > 1 and path[0].lower() in PEOPLE_ROOTS]
            groups = {level for path in filed for level in path[:-1]}
            # `People|children` names nobody.
            yield from (p[-1] for p in filed if p[-1] not in groups and not p[-1].islower())

    def _place(self) -> str:
        newer = (
            [each.get(IPTC + n, "") for n in PLACE_LEVELS.values()] for each in self.structures
        )
        return next(filter(None, map(place_of, [map(self.first, PLACE_LEVELS), *newer])), "")

    def _position(self) -> str:
        angles = [self.first(f"exif:GPS{name}") for name in ("Latitude", "Longitude")]
        # Some programs keep the hemisphere apart, as EXIF does.
        marks = [self.first(f"exif:GPS{name}Ref")[:1] for name in ("Latitude", "Longitude")]
        angles = [a + m * a[-1:].isdigit() for a, m in zip(angles, marks, strict=True)]
        return position_of(*map(degrees_in, angles)) if all(angles) else ""

    def _exposure(self) -> str:
        time, aperture, iso, length = map(self.first, EXPOSURE)
        return exposure_of(
            time, aperture, iso or self.first("exifEX:PhotographicSensitivity"), length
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
        knows_later_fields=xmp.first("tagsite:KnowsLaterFields") == "True",
    )


def trimmed(packet: bytes) -> bytes:
    """Padding is common, but in UTF-16 the zeros are part of the text."""
    return packet if b"\0" in packet[:4] else packet[: packet.rfind(b">") + 1].lstrip()


def _fields_of(item: Element) -> dict[str, str]:
    """RDF lets a field be an attribute or an element, of the item or of a description in it."""
    fields: dict[str, str] = {}
    for holder in (item, *item.iterfind(f"{RDF}Description")):
        fields |= {name: value.strip() for name, value in holder.attrib.items()}
        for child in holder:
            fields[child.tag] = (child.findtext(f"{RDF}Alt/{RDF}li") or child.text or "").strip()
    return fields


def _prefixed(name: str) -> str:
    """Return a property's name as in `dc:title`, or nothing if its namespace is not known."""
    address, _brace, local = name.rpartition("}")
    return f"{_PREFIXES[address]}:{local}" if address in _PREFIXES else ""


def _parse(packet: bytes) -> Element:
    """Return a parent of the packet's root, which may be `x:xmpmeta` or a bare `rdf:RDF`."""
    if len(packet) > MAX_XMP_BYTES:
        raise RefusedError(_("The XMP is over %(most)d MB.") % {"most": MAX_XMP_BYTES >> 20})
    parent = Element("packet")
    try:
        parent.append(ElementTree.fromstring(trimmed(packet), forbid_dtd=True))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise RefusedError(_("The XMP cannot be read: %(cause)s") % {"cause": error}) from error
    return parent
