from urllib.parse import urlencode

from apps.core.resubmission import FORM
from tests.support.forms import fields_of


def test_a_form_that_arrives_twice_works_once_and_gets_its_first_answer_again(admin):
    def send(form):
        return admin.pages.post(
            "/members/", urlencode(form | {"name": "new", "role": "member"}), FORM
        )

    form = fields_of(admin.pages.get("/members/"))
    first, second = send(form), send(form)
    assert (first.status_code, second.status_code, second.url) == (302, 302, first.url)
    page = admin.pages.get(second.url)
    assert page.text.count('class="secret"') == 1
    # The same words from a later page are a new request.
    assert "taken" in send(fields_of(page)).text
