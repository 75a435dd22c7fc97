"""The REST reference, drawn from the OpenAPI schema as an ordinary page."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from http import HTTPStatus
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

Schema = dict[str, Any]

# What most programs need, ahead of the rest in alphabetical order.
FIRST_SUBJECTS = ("photos", "search", "tags", "status")


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    is_required: bool
    description: str
    fields: list["Field"]


@dataclass
class Operation:
    id: str
    method: str
    path: str
    description: str
    parts: dict[str, list[Field]] = field(default_factory=dict)


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "rest_reference.html", {"subjects": _subjects().items()})


@cache
def _subjects() -> dict[str, list[Operation]]:
    schema = SchemaGenerator().get_schema(public=True)
    reader, subjects = _Reader(schema["components"]["schemas"]), defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, described in methods.items():
            subjects[described["tags"][0]].append(reader.operation(method, path, described))
    names = [*FIRST_SUBJECTS, *sorted(subjects.keys() - FIRST_SUBJECTS)]
    return {name: subjects[name] for name in names}


class _Reader:
    def __init__(self, components: dict[str, Schema]) -> None:
        self.components = components

    def operation(self, method: str, path: str, described: Schema) -> Operation:
        operation = Operation(
            described["operationId"], method.upper(), path, described.get("description", "")
        )
        query = [
            self.field(
                each["name"],
                each["schema"] | {"description": each.get("description", "")},
                each.get("required", False),
            )
            for each in described.get("parameters", [])
            if each["in"] == "query"
        ]
        if query:
            operation.parts["Query"] = query
        bodies = described.get("requestBody", {}).get("content", {})
        for media_type, body in islice(bodies.items(), 1):
            operation.parts[f"Body ({media_type})"] = self.field("", body["schema"]).fields
        for code, answer in described["responses"].items():
            if code == "4XX":
                continue  # The page describes refusals once.
            content: dict[str, Schema] = answer.get("content") or {"": {}}
            media_type, body = next(iter(content.items()))
            title = f"{code} {HTTPStatus(int(code)).phrase}" + f" ({media_type})" * bool(media_type)
            operation.parts[title] = self.field("", body.get("schema", {})).fields
        return operation

    def field(
        self, name: str, schema: Schema, is_required: bool = False, within: tuple[str, ...] = ()
    ) -> Field:
        """`within` holds the components being expanded, so that one that holds itself ends."""
        schema = (schema.get("allOf") or schema.get("oneOf") or [{}])[0] | schema
        if (link := schema.get("$ref")) and link not in within:
            component = self.components[link.rpartition("/")[2]]
            schema, within = component | {"description": ""} | schema, (*within, link)
        kind = (
            " | ".join(map(str, schema.get("enum", [])))
            or schema.get("format")
            or schema.get("type", "any")
        )
        fields = [
            self.field(inner, described, inner in schema.get("required", []), within)
            for inner, described in schema.get("properties", {}).items()
        ]
        if kind == "array":
            item = self.field("", schema.get("items", {}), within=within)
            kind, fields = f"list of {item.kind}", item.fields
        kind += " or null" * schema.get("nullable", False)
        if schema.get("default") not in (None, ""):
            kind += f", default {json.dumps(schema['default'])}"
        return Field(name, kind, is_required, schema.get("description", ""), fields)
