"""Keeping a form that was sent after its session ended, so that it can be sent again.

Nothing is stored for someone who is not signed in: until then the form travels in the page, signed.
"""

from dataclasses import dataclass
from typing import Self

from django.contrib.auth.forms import AuthenticationForm
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.core.resubmission import FORM

SESSION_KEY = "held_form"
# These mean nothing to the person who typed the form.
UNSHOWN = {
    "version", "revision", "opened", "next", "shown", "ticked", "action", "photos", "unticked",
    "sent_with",
}  # fmt: skip


@dataclass(frozen=True)
class HeldForm:
    address: str
    fields: list[tuple[str, str]]

    @classmethod
    def sent_in(cls, request: HttpRequest) -> Self | None:
        """Only a form from a page of this site is held, so that no other site can plant one."""
        is_ours = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
        if not (is_ours and request.method == "POST" and request.content_type == FORM):
            return None
        sent = ((name, value) for name, values in request.POST.lists() for value in values)
        fields = [(name, value) for name, value in sent if name != "csrfmiddlewaretoken"]
        is_worth_it = request.path != reverse("sign-out")
        if not is_worth_it or any("password" in name for name, _value in fields):
            return None
        return cls(request.get_full_path(), fields)

    @classmethod
    def carried_in(cls, request: HttpRequest) -> Self | None:
        try:
            return cls(*signing.loads(request.POST.get("held", ""), salt=__name__))
        except signing.BadSignature:
            return None

    @classmethod
    def waiting_in(cls, request: HttpRequest) -> Self | None:
        return cls(*stored) if (stored := request.session.get(SESSION_KEY)) else None

    @property
    def sent_with(self) -> str:
        """The button and the page, as `forms.js` names them."""
        return dict(self.fields).get("sent_with", self.address)

    @property
    def signed(self) -> str:
        return signing.dumps([self.address, self.fields], salt=__name__, compress=True)

    @property
    def typed(self) -> list[tuple[str, str]]:
        filled = ((name, text) for name, text in self.fields if text not in ("", "0"))
        return [(name.replace("_", " "), text) for name, text in filled if name not in UNSHOWN]

    def page(self, request: HttpRequest) -> HttpResponse:
        """Ask to sign in if need be, and then whether to send the form."""
        if request.user.is_authenticated:
            request.session[SESSION_KEY] = [self.address, self.fields]
            return redirect("send-again")
        context = {"held": self, "form": AuthenticationForm(request)}
        return render(request, "accounts/sign_in.html", context)


def send_again(request: HttpRequest) -> HttpResponse:
    """Offer the held form. Either answer comes here first, so that it is offered only once."""
    held = HeldForm.waiting_in(request)
    if held is None:
        return redirect("/")
    if request.method != "POST":
        return render(request, "accounts/send_again.html", {"held": held})
    del request.session[SESSION_KEY]
    if "discard" in request.GET:
        return redirect("/")
    return redirect(held.address, preserve_request=True)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in renews the token, so a page from before that has an old one."""
    held = HeldForm.sent_in(request)
    return held.page(request) if held else render(request, "403_csrf.html", status=403)
