"""Paging and errors, the same for every endpoint."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponsePermanentRedirect,
    JsonResponse,
    QueryDict,
)
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from apps.core.errors import RefusedError, UnconfirmedError

# Paging, `format=json`, a page's token, and what client libraries add to get past a cache.
EVERYWHERE = ("limit", "offset", "format", "csrfmiddlewaretoken", "_")


class Pagination(LimitOffsetPagination):
    default_limit: int = 50
    max_limit: int = 500
    limit_query_description = "How many results to give: 50 if left out, and never over 500."
    offset_query_description = "How many results to pass over."

    def get_limit(self, request: Request) -> int:
        return min(_whole_number(request, "limit", 1, self.default_limit), self.max_limit)

    def get_offset(self, request: Request) -> int:
        return _whole_number(request, "offset", 0, 0)


def _whole_number(request: Request, name: str, least: int, default: int) -> int:
    """The library would take its default for anything that it cannot read."""
    if not (text := request.query_params.get(name, "").strip()):
        return default
    if not (text.isdecimal() and len(text) < 19 and int(text) >= least):
        problem = f"“{text[:40]}” is not a whole number from {least} up."
        raise exceptions.ValidationError({name: [problem]})
    return int(text)


class PagingSerializer(serializers.Serializer):
    """Describes `Pagination` for an endpoint whose answer holds more than the list."""

    limit = serializers.IntegerField(required=False, help_text=Pagination.limit_query_description)
    offset = serializers.IntegerField(required=False, help_text=Pagination.offset_query_description)


class FileSerializer(serializers.Serializer):
    file = serializers.FileField()


class ConfirmableSerializer(serializers.Serializer):
    confirm = serializers.BooleanField(default=False, write_only=True, help_text="Despite a 409.")


class Choice(serializers.ChoiceField):
    """One of some names. A refusal lists them."""

    def __init__(self, names: Iterable[Any], **options: Any) -> None:
        super().__init__(list(names), **options)
        known = ", ".join(map(str, self.choices))
        message = f"“{{input}}” is unknown. Use one of: {known}."
        self.error_messages = {**self.error_messages, "invalid_choice": message}


def refuse_unknown(data: Any, serializer: serializers.Serializer) -> None:
    """Passing over a mistyped `private` or `query` would do what was not meant.

    A serializer's `also_accepts` lets a client send back what it has read.
    """
    known = {*serializer.fields, *getattr(serializer, "also_accepts", ()), *EVERYWHERE}
    if isinstance(data, Mapping) and (unknown := [name for name in data if name not in known]):
        usable = ", ".join(name for name, field in serializer.fields.items() if not field.read_only)
        problem = f"There is no such field. Use: {usable}."
        raise exceptions.ValidationError({name: [problem] for name in unknown})


class AnyContentType(DefaultContentNegotiation):
    """For endpoints that answer with a file, whatever the client says it accepts."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def validated(
    serializer: type[serializers.Serializer], data: Any, **options: Any
) -> dict[str, Any]:
    """Return the checked fields of a body or query string, or answer 400."""
    parsed = serializer(data=data, **options)
    refuse_unknown(data, parsed)
    parsed.is_valid(raise_exception=True)
    return parsed.validated_data


def checked(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    """Return a page's values by the rules of REST, or refuse with their errors.

    A page gives a list as lines of text, or as a field that it repeats.
    """
    given = {}
    for name, field in serializer().fields.items():
        if name in data:
            given[name] = data[name]
            if isinstance(field, serializers.ListField) and isinstance(given[name], str):
                texts = data.getlist(name) if isinstance(data, QueryDict) else [data[name]]
                given[name] = list(filter(str.strip, "\n".join(texts).splitlines()))
    try:
        return validated(serializer, given)
    except exceptions.ValidationError as error:
        raise RefusedError(reason_of(error)) from error


def explain_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, UnconfirmedError):
        return Response({"detail": f'{error} To go ahead, add "confirm": true.'}, error.status)
    if isinstance(error, RefusedError):
        return Response({"detail": str(error)}, status=error.status)
    if isinstance(error, RecursionError):
        error = exceptions.ParseError("The request is nested too deeply.")
    elif isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail("Send the header “Authorization: Token YOUR-TOKEN”.")
    response = exception_handler(error, context)
    if response and isinstance(error, exceptions.ValidationError):
        by_field = error.detail if isinstance(error.detail, dict) else {}
        response.data = by_field | {"detail": reason_of(error)}
    return response


def reason_of(error: RefusedError | exceptions.ValidationError) -> str:
    return str(error) if isinstance(error, RefusedError) else " ".join(_problems(error.detail))


def _problems(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            is_general = name in ("non_field_errors", "detail")
            yield from _problems(inner, field or ("" if is_general else name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)


@csrf_exempt
def unknown_endpoint(request: HttpRequest) -> HttpResponse:
    if not request.path.endswith("/"):
        address = request.get_full_path(force_append_slash=True)
        if request.method in ("GET", "HEAD"):
            return HttpResponsePermanentRedirect(address)
        # Clients repeat a redirected write as a GET, which would look like success.
        return JsonResponse({"detail": f"The address needs its last slash: {address}"}, status=404)
    return JsonResponse({"detail": "No such endpoint. /api/v1/docs/ lists them."}, status=404)
