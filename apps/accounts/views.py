from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.accounts import services
from apps.accounts.access import admins_only, member_of
from apps.accounts.forms import MemberChangeForm, NewMemberForm, TokenForm
from apps.accounts.models import Member, Role
from apps.core.errors import RefusedError
from apps.core.pages import cleaned


class PasswordView(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = gettext_lazy("Your password is changed.")


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    member, secret = member_of(request), None
    if request.method == "POST":
        _token, secret = services.issue_token(member=member, **cleaned(TokenForm(request.POST)))
    context = {"tokens": member.tokens.all(), "secret": secret}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(member_of(request).tokens, pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("account")


@admins_only
def members(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _members_page(request)
    try:
        member = services.add_member(**cleaned(NewMemberForm(request.POST)))
    except RefusedError as error:
        return _members_page(request, error=str(error))
    return _members_page(request, member=member, password=services.reset_password(member=member))


@require_POST
@admins_only
def change_member(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Member, pk=pk)
    services.change_member(member=member, **cleaned(MemberChangeForm(request.POST)))
    messages.success(request, _("Saved."))
    return redirect("members")


@require_POST
@admins_only
def reset_password(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Member, pk=pk)
    return _members_page(request, member=member, password=services.reset_password(member=member))


@never_cache
def _members_page(request: HttpRequest, **outcome: object) -> HttpResponse:
    context = {"members": Member.objects.order_by("-is_active", "key"), "roles": Role.choices}
    return render(request, "accounts/members.html", context | outcome)
