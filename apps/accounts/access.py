"""Who gets in. Every page and endpoint is for members unless it says otherwise here."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from apps.accounts.held_forms import HeldForm
from apps.accounts.models import Member, Token
from apps.accounts.selectors import token_with
from apps.core.errors import NotAllowedError

View = TypeVar("View", bound=Callable[..., Any])

open_to_anyone = login_not_required


def member_of(request: HttpRequest | Request) -> Member:
    """Return the member behind a request to a members-only view."""
    return cast(Member, request.user)


def open_to_visitors(view: View) -> View:
    """Let anonymous visitors see a page, on a site that its operator has opened."""
    view.open_to_visitors = True  # type: ignore[attr-defined]
    return view


def admins_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not member_of(request).is_admin:
            raise NotAllowedError(_("Only an admin can do this."))
        return view(request, *args, **kwargs)

    return cast(View, checked)


class MembersOnlyMiddleware(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view_func: Any, *arguments: Any) -> Any:
        if settings.OPEN_TO_VISITORS and getattr(view_func, "open_to_visitors", False):
            return None
        return super().process_view(request, view_func, *arguments)

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        held = HeldForm.sent_in(request)
        return held.page(request) if held else super().handle_no_permission(request, view_func)


class VisitorsMayRead(permissions.BasePermission):
    """The REST counterpart of `open_to_visitors`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        is_reading = request.method in permissions.SAFE_METHODS
        return request.user.is_authenticated or (settings.OPEN_TO_VISITORS and is_reading)


class TokenAuthentication(authentication.TokenAuthentication):
    """Read-only tokens are held back here, where no view can forget to.

    A view whose POST only asks a question sets `only_reads = True`.
    """

    def authenticate(self, request: Request) -> tuple[Member, Token] | None:
        found = super().authenticate(request)
        view = (request.parser_context or {}).get("view")
        reads = request.method in permissions.SAFE_METHODS or getattr(view, "only_reads", False)
        if found and found[1].read_only and not reads:
            raise exceptions.PermissionDenied(_("This token is read-only."))
        return found

    def authenticate_credentials(self, key: str) -> tuple[Member, Token]:
        token = token_with(key)
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is unknown or was revoked."))
        return token.member, token


def attempted_name(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """Count sign-in attempts per member, however the name is capitalised."""
    return Member.username_key((credentials or request.POST).get("username") or "")
