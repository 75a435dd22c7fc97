"""A photo's details as XMP."""

import re
from xml.sax.saxutils import escape

from apps.files.xmp import OWN_NAMESPACE
from apps.photos.models import Photo, Visibility

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "tagsite": OWN_NAMESPACE,
}
_DECLARATIONS = "".join(f'\n    xmlns:{name}="{uri}"' for name, uri in NAMESPACES.items())
_START = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="tagsite">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""{_DECLARATIONS}>
"""
_END = """  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def sidecar_of(photo: Photo, tags: list[str], paths: list[list[str]]) -> bytes:
    branches = _branches(tags, paths)
    properties = {
        "dc:title": _in_default_language(photo.title),
        "dc:description": _in_default_language(photo.description),
        "dc:creator": _array("Seq", photo.creator.split("; ")),
        "dc:rights": _in_default_language(photo.copyright),
        "xmp:Rating": str(photo.rating or ""),
        "exif:DateTimeOriginal": photo.taken,
        "photoshop:DateCreated": photo.taken,
        "dc:subject": _array("Bag", tags),
        "lr:hierarchicalSubject": _array(
            "Bag", ["|".join(branch) for branch in branches if "|" not in branch[0]]
        ),
        "digiKam:TagsList": _array("Seq", ["/".join(branch) for branch in branches]),
        # A photo that is parted from the manifest must not come back shared, or with old keywords.
        "tagsite:Complete": "True",
        "tagsite:Private": "True" if photo.visibility == Visibility.PRIVATE else "",
    }
    body = "".join(f"   <{name}>{xml}</{name}>\n" for name, xml in properties.items() if xml)
    return (_START + body + _END).encode()


def _branches(tags: list[str], paths: list[list[str]]) -> list[list[str]]:
    """Return the paths, and each tag outside them as a path of its own, in the tags' order.

    A program that finds keyword paths takes its tags from them alone.
    """
    in_paths = {level for path in paths for level in path}
    places = {tag: place for place, tag in enumerate(tags)}
    branches = paths + [[tag] for tag in tags if tag not in in_paths]
    return sorted(branches, key=lambda branch: places[branch[-1]])


def _in_default_language(text: str) -> str:
    return _array("Alt", [text], ' xml:lang="x-default"')


def _array(kind: str, texts: list[str], attributes: str = "") -> str:
    items = "".join(
        f"<rdf:li{attributes}>{escape(_NOT_IN_XML.sub(' ', text))}</rdf:li>"
        for text in texts
        if text
    )
    return items and f"<rdf:{kind}>{items}</rdf:{kind}>"
