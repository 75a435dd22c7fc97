"""Changing some properties of an XMP sidecar, and leaving all else in it as it is."""

from collections.abc import Collection, Iterator
from typing import Any

from django.utils.translation import gettext as _
from lxml import etree

from apps.core.errors import RefusedError
from apps.files.xmp import LANGUAGE, NAMESPACES, RDF, trimmed

Element = Any  # lxml's class has no public name.


def edited(sidecar: bytes, names: Collection[str], packet: bytes) -> bytes:
    """Give the sidecar the packet's values of the named properties, and drop those that it lacks.

    `read_sidecar` must have accepted the sidecar.
    """
    root, news = _parsed(sidecar), {each.tag: each for each in _description_of(_parsed(packet))}
    target = _description_of(root)
    for name in names:
        prefix, local = name.split(":")
        tag = f"{{{NAMESPACES[prefix]}}}{local}"
        kept: list[Element] = []
        for description in target.getparent().iterfind(f"{RDF}Description"):
            description.attrib.pop(tag, None)
            for old in description.findall(tag):
                kept += _foreign_items(old)
                description.remove(old)
        if (new := news.get(tag)) is not None:
            for container in new[:1]:
                container.extend(kept)
            new.tail = "\n   "
            target.append(new)
    return etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=False)


def _parsed(packet: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    try:
        return etree.fromstring(trimmed(packet), parser)
    except etree.XMLSyntaxError as error:
        raise RefusedError(_("The XMP cannot be read: %(cause)s") % {"cause": error}) from error


def _description_of(root: Element) -> Element:
    rdf = next(root.iter(f"{RDF}RDF"), None)
    if rdf is None:
        raise RefusedError(_("The file is not XMP."))
    found = rdf.find(f"{RDF}Description")
    return (
        etree.SubElement(rdf, f"{RDF}Description", {f"{RDF}about": ""}) if found is None else found
    )


def _foreign_items(element: Element) -> Iterator[Element]:
    """Yield what the site does not read: other languages, and darktable's notes to itself."""
    items = element.findall(f"*/{RDF}li")
    for item in items:
        is_translation = len(items) > 1 and item.get(LANGUAGE, "x-default") != "x-default"
        if is_translation or (item.text or "").startswith("darktable|"):
            yield item
