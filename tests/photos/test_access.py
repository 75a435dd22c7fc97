import pytest
from django.contrib.auth.models import AnonymousUser

from apps.index.visible import index_for
from apps.photos import access
from apps.photos.fields import DETAILS
from apps.photos.models import Photo


def test_each_rule_gives_the_same_photos_as_a_query_a_mask_and_one_by_one(owner, other, editor):
    for person in (owner, editor):
        for visibility in access.Visibility.values:
            person.upload(visibility=visibility)
    viewers = [owner.member, other.member, editor.member, AnonymousUser()]
    owner.patch("me/", shows_coordinates_to_members=True, shows_details_to_visitors=True)
    rules = access.seeing, access.editing, access.describing, access.locating
    reaches = [rule(viewer) for rule in rules for viewer in viewers]
    index, sizes = index_for(owner.member), []
    for reach in [*reaches, access.LEARNING]:
        queried = set(Photo.objects.filter(reach.query()).values_list("pk", flat=True))
        one_by_one = {p.pk for p in Photo.objects.all() if reach.allows(p.owner_id, p.visibility)}
        assert queried == one_by_one == set(index.snapshot["ids"][index.within(reach)])
        sizes.append(len(queried))
    assert sizes == [5, 4, 5, 2, 3, 0, 5, 0, 5, 4, 5, 1, 3, 2, 5, 0, 4]


@pytest.mark.parametrize(("name", "sees"), [("owner", True), ("editor", True), ("other", False)])
def test_a_detail_for_editors_does_not_show_filter_or_facet_for_others(
    request, owner, monkeypatch, name, sees
):
    monkeypatch.setattr(DETAILS["rating"], "seen_by", access.editing)
    photo, person = owner.upload(rating=4), request.getfixturevalue(name)
    assert person.get(f"photos/{photo}/").json()["rating"] == 4 * sees
    assert person.finds("rating:4") == [photo] * sees
    assert len(person.search()["facets"]["ratings"]) == sees
    assert ("★" in person.pages.get(f"/photos/{photo}/").text) == sees
