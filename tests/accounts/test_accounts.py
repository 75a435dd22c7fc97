import io

from django.core.management import call_command

from apps.accounts.models import Token
from apps.accounts.services import reset_password
from tests.support.files import picture


def sign_in(person, name, password):
    return person.pages.post("/sign-in/", {"username": name, "password": password}).status_code


def test_an_admin_adds_a_member_who_can_sign_in(admin, visitor):
    added = admin.post("members/", name="Newcomer").json()
    assert sign_in(visitor, "newcomer", added["password"]) == 302
    assert "taken" in admin.post("members/", name="NEWCOMER").text


def test_only_admins_manage_members(editor):
    assert editor.post("members/", name="x").status_code == 403
    assert editor.pages.get("/members/").status_code == 403
    assert editor.pages.get("/admin/").status_code == 302


def test_guessing_passwords_is_throttled(owner, visitor):
    password = reset_password(member=owner.member)
    for name in ("owner", "Owner", "OWNER", "oWner", "owNer"):
        sign_in(visitor, name, "guess")
    assert sign_in(visitor, "owner", password) == 429


def test_a_removed_member_is_shut_out_and_their_shared_photos_stay(owner, other, admin):
    photo, session = owner.upload(), owner.pages
    admin.patch(f"members/{owner.member.pk}/", is_active=False)
    assert owner.get("me/").status_code == 401
    assert session.get("/account/").status_code == 302
    assert other.get(f"photos/{photo}/").json()["owner"] == "owner"


def test_the_last_admin_stays(admin):
    assert admin.patch(f"members/{admin.member.pk}/", role="member").status_code == 400
    assert admin.get("me/").json()["role"] == "admin"


def test_a_read_only_token_cannot_write_or_make_tokens(owner, visitor):
    made = owner.post("tokens/", name="viewer", read_only=True).json()
    visitor.api.credentials(HTTP_AUTHORIZATION=f"Token {made['token']}")
    assert visitor.get("photos/").status_code == 200
    assert visitor.send_file(picture()).status_code == 403
    assert visitor.post("tokens/", name="wider").status_code == 403
    owner.delete(f"tokens/{made['id']}/")
    assert visitor.get("photos/").status_code == 401


def test_the_command_prints_a_token_alone_and_does_not_store_it(owner, visitor):
    output = io.StringIO()
    call_command("user", "token", "owner", stdout=output)
    secret = output.getvalue().strip()
    visitor.api.credentials(HTTP_AUTHORIZATION=f"Token {secret}")
    assert visitor.get("me/").json()["name"] == "owner"
    assert secret not in str(list(Token.objects.values()))


def test_a_member_changes_their_own_password(owner, visitor):
    old = reset_password(member=owner.member)
    assert (
        owner.post("me/password/", old_password="no", new_password="a long one").status_code == 400
    )
    assert (
        owner.post("me/password/", old_password=old, new_password="a long one").status_code == 204
    )
    assert sign_in(visitor, "owner", "a long one") == 302


def test_a_reinstated_member_has_to_sign_in_again(owner, admin):
    session = owner.pages
    for is_active in (False, True):
        admin.patch(f"members/{owner.member.pk}/", is_active=is_active)
    assert session.get("/account/").status_code == 302


def test_a_new_password_ends_a_lock_out(owner, visitor):
    for _guess in range(5):
        sign_in(visitor, "Owner", "guess")
    assert sign_in(visitor, "owner", reset_password(member=owner.member)) == 302


def test_a_form_from_another_site_is_not_held_for_sending_later(visitor):
    def answer(origin):
        kind = "application/x-www-form-urlencoded"
        return visitor.pages.post("/albums/new/", "name=Planted", kind, headers={"Origin": origin})

    assert answer("http://testserver").context["held"].typed == [("name", "Planted")]
    assert answer("http://elsewhere.test").status_code == 302
