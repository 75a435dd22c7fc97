"""The base of the REST endpoints. Each operation is declared once, for itself and the schema."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.accounts.models import Member
from apps.core.api import AnyContentType, validated

GET_OF_ONE: dict[str, Any] = {"detail": True}
FILE_OF_ONE = GET_OF_ONE | {"content_negotiation_class": AnyContentType}
POST_TO_ONE: dict[str, Any] = {"detail": True, "methods": ["post"]}
POST_TO_ALL: dict[str, Any] = {"detail": False, "methods": ["post"]}


class Endpoint(generics.GenericAPIView):
    """`body` and `query` are checked on first use, so that a 404 or 403 can come before a 400."""

    declared: dict[str, Any]

    @property
    def member(self) -> Member:
        return member_of(self.request)

    @cached_property
    def body(self) -> dict[str, Any]:
        return validated(self.declared["body"], self.request.data, partial=self.declared["partial"])

    @cached_property
    def query(self) -> dict[str, Any]:
        # As a plain dictionary, since in a form's data a missing flag reads as false.
        return validated(self.declared["query"], self.request.query_params.dict())


class EndpointSet(viewsets.ViewSetMixin, Endpoint):
    lookup_value_converter = "int"


class ReadableSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, EndpointSet):
    pass


def operation(
    answer: type[serializers.BaseSerializer] | None = None,
    *,
    body: type[serializers.Serializer] | None = None,
    query: type[serializers.Serializer] | None = None,
    status: int = 200,
    many: bool = False,
    partial: bool = False,
    route: dict[str, Any] | None = None,
    **schema: Any,
) -> Callable[[Callable[[Any], Any]], Any]:
    """Declare what a method takes and gives. `schema` has any exceptions for `extend_schema`.

    What the method returns is shown through `answer`, in pages if it is `many`. With no `answer`
    the status is 204. A method may also return a whole response. In an `EndpointSet`, a `route`
    gives it an address of its own, with the arguments of `action`.
    """

    def declare(method: Callable[[Any], Any]) -> Any:
        @wraps(method)
        def respond(view: Any, request: Request, **path: Any) -> HttpResponseBase:
            view.declared = {"body": body, "query": query, "partial": partial}
            found = method(view)
            if isinstance(found, HttpResponseBase):
                return found
            if answer is None:
                return Response(status=204)
            shown = view.paginate_queryset(found) if many else found
            data = answer(shown, many=many, context=view.get_serializer_context()).data
            return view.get_paginated_response(data) if many else Response(data, status)

        responses = {status: answer(many=many)} if answer else {204: None}
        has_file = body and (file := body().fields.get("file")) and file.required
        request = {"multipart/form-data": body} if has_file else body
        usual: Any = {"request": request, "parameters": query and [query], "responses": responses}
        return extend_schema(**usual | schema)(action(**route)(respond) if route else respond)

    return declare
