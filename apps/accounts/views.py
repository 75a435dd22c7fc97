from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from apps.accounts import services
from apps.accounts.access import admins_only, member_of
from apps.accounts.held_forms import HeldForm
from apps.accounts.models import Member, Role
from apps.accounts.serializers import (
    ChoicesSerializer,
    MemberSerializer,
    NewMemberSerializer,
    TokenSerializer,
)
from apps.core.api import checked
from apps.core.errors import RefusedError


class SignInView(auth_views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(held=HeldForm.carried_in(self.request), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        onward = super().form_valid(form)
        held = HeldForm.carried_in(self.request)
        return held.page(self.request) if held else onward


class PasswordView(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = gettext_lazy("Your password is changed.")


def account(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    if request.method != "POST":
        return render(request, "accounts/account.html", {"tokens": member.tokens.all()})
    _token, secret = services.issue_token(member=member, **checked(TokenSerializer, request.POST))
    _show_once(request, _("Copy the new token now. It is not shown again."), secret)
    return redirect("account")


@require_POST
def choose_what_to_show(request: HttpRequest) -> HttpResponse:
    # A browser leaves out a box that is not ticked.
    ticked = dict.fromkeys(ChoicesSerializer().fields, False) | request.POST.dict()
    services.choose_what_to_show(member=member_of(request), **checked(ChoicesSerializer, ticked))
    messages.success(request, _("Saved."))
    return redirect("account")


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(member_of(request).tokens, pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("account")


@admins_only
def members(request: HttpRequest) -> HttpResponse:
    context = {"members": Member.objects.order_by("-is_active", "key"), "roles": Role.choices}
    if request.method != "POST":
        return render(request, "accounts/members.html", context)
    try:
        member = services.add_member(**checked(NewMemberSerializer, request.POST))
    except RefusedError as error:
        refused = {"error": error, "values": request.POST}
        return render(request, "accounts/members.html", context | refused)
    return _with_new_password(request, member)


@require_POST
@admins_only
def change_member(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Member, pk=pk)
    services.change_member(member=member, **checked(MemberSerializer, request.POST))
    messages.success(request, _("Saved."))
    return redirect("members")


@require_POST
@admins_only
def reset_password(request: HttpRequest, pk: int) -> HttpResponse:
    return _with_new_password(request, get_object_or_404(Member, pk=pk))


def _with_new_password(request: HttpRequest, member: Member) -> HttpResponse:
    text = _("Pass this password on to %(member)s. It is not shown again.") % {"member": member}
    _show_once(request, text, services.reset_password(member=member))
    return redirect("members")


def _show_once(request: HttpRequest, text: str, secret: str) -> None:
    """Put a secret on the next page, so that reloading that page does not make another."""
    messages.success(request, format_html('{} <code class="secret">{}</code>', text, secret))
