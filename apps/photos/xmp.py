"""A photo's details as XMP."""

import re
from typing import Any
from xml.sax.saxutils import escape

from apps.files.xmp import NAMESPACES
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS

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


def sidecar_of(
    details: dict[str, Any], tags: list[str], paths: list[list[str]], visibility: str
) -> bytes:
    # A photo that is parted from the manifest must not come back with old keywords.
    marks = {"tagsite:Complete": "True", "tagsite:KnowsLaterFields": "True"}
    return packet_of(properties_of(details, tags, paths, visibility) | marks)


def packet_of(properties: dict[str, str]) -> bytes:
    body = "".join(f"   <{name}>{xml}</{name}>\n" for name, xml in properties.items() if xml)
    return (_START + body + _END).encode()


def properties_of(
    details: dict[str, Any], tags: list[str], paths: list[list[str]], visibility: str
) -> dict[str, str]:
    """Return the XML inside each property that holds the tags or one of these details, or ""."""
    branches = _branches(tags, paths)
    return {
        **{
            name: _property(DETAILS[detail].xmp.get(name, ""), text)
            for detail, value in details.items()
            for name, text in DETAILS[detail].in_xmp(value).items()
        },
        "dc:subject": _array("Bag", tags),
        "lr:hierarchicalSubject": _array(
            "Bag", ["|".join(branch) for branch in branches if "|" not in branch[0]]
        ),
        "digiKam:TagsList": _array("Seq", ["/".join(branch) for branch in branches]),
        "tagsite:Private": "True" if visibility == Visibility.PRIVATE else "",
    }


def _branches(tags: list[str], paths: list[list[str]]) -> list[list[str]]:
    """Return the paths, and each tag outside them as a path of its own, in the tags' order.

    A program that finds keyword paths takes its tags from them alone.
    """
    in_paths = {level for path in paths for level in path}
    places = {tag: place for place, tag in enumerate(tags)}
    branches = paths + [[tag] for tag in tags if tag not in in_paths]
    return sorted(branches, key=lambda branch: places[branch[-1]])


def _property(container: str, text: str) -> str:
    if container == "Alt":
        return _array(container, [text], ' xml:lang="x-default"')
    return _array(container, text.split("; ")) if container else escape(_NOT_IN_XML.sub(" ", text))


def _array(kind: str, texts: list[str], attributes: str = "") -> str:
    escaped = (escape(_NOT_IN_XML.sub(" ", text)) for text in texts if text)
    items = "".join(f"<rdf:li{attributes}>{text}</rdf:li>" for text in escaped)
    return items and f"<rdf:{kind}>{items}</rdf:{kind}>"
