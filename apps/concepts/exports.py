"""The net as files for other programs."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

from apps.concepts.graph import VisibleNet
from apps.files.tables import write_table
from tagsite.methods.visual.graph import EdgeRule

GRAPHML = "http://graphml.graphdrawing.org/xmlns"
NODE_FIELDS = {"name": "string", "count": "int", "cluster": "int", "x": "double", "y": "double"}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def as_csv(net: VisibleNet, rule: EdgeRule) -> Iterator[bytes]:
    names = [node.name for node in net.nodes]
    rows = ([names[a], names[b], distance] for a, b, distance in _edges(net, rule))
    return write_table(["a", "b", "distance"], rows)


def as_graphml(net: VisibleNet, rule: EdgeRule) -> Iterator[bytes]:
    keys = [*(("node", *field) for field in NODE_FIELDS.items()), ("edge", "distance", "double")]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<graphml xmlns="{GRAPHML}">']
    for owner, key, kind in keys:
        lines.append(f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>')
    lines.append('<graph edgedefault="undirected">')
    for at, node in enumerate(net.nodes):
        data = "".join(_data(key, getattr(node, key)) for key in NODE_FIELDS)
        lines.append(f'<node id="n{at}">{data}</node>')
    for a, b, distance in _edges(net, rule):
        lines.append(f'<edge source="n{a}" target="n{b}">{_data("distance", distance)}</edge>')
    yield "\n".join([*lines, "</graph>", "</graphml>", ""]).encode()


def _data(key: str, value: object) -> str:
    return f'<data key="{key}">{escape(_NOT_IN_XML.sub("", str(value)))}</data>'


def _edges(net: VisibleNet, rule: EdgeRule) -> Iterator[tuple[int, int, float]]:
    return zip(*(column.tolist() for column in net.edges(rule)), strict=True)
