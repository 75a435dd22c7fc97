"""Case bases and their members."""

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases.learnt import store_of
from apps.cases.models import Access, CaseBase, CaseImage, Membership
from apps.cases.selectors import waiting_images
from apps.cases.services.access import changing, require
from apps.cases.services.images import discard
from apps.core.errors import RefusedError
from apps.ontologies.models import BUILT_IN
from apps.ontologies.names import check_slug, typed_id
from apps.ontologies.selectors import codes_of, ontology_named, resolve


def create_base(
    *, actor: Member, slug: str, title: str = "", description: str = "", ontology: str = BUILT_IN
) -> CaseBase:
    """Any member may start a base, and then manages it."""
    check_slug(slug)
    terms = ontology_named(ontology)
    assessment = resolve(terms, ["assessment"]).found.get("assessment")
    try:
        with transaction.atomic():
            base = CaseBase(slug=slug, title=title or slug, description=description, ontology=terms)
            base.assessment = assessment.code if assessment else ""
            base.save()
            base.memberships.create(member=actor, access=Access.MANAGE)
    except IntegrityError as error:
        raise RefusedError(_("The short name “%(name)s” is taken.") % {"name": slug}) from error
    base.access = Access.MANAGE
    return base


def edit_base(*, actor: Member, base: CaseBase, **fields: str) -> None:
    """Change the title, the description or the term that heads the assessments."""
    require(actor, base, Access.MANAGE)
    if text := typed_id(fields.get("assessment", "")):
        (fields["assessment"],) = codes_of(base.ontology, [text])
    for name, value in fields.items():
        setattr(base, name, value)
    base.save(update_fields=list(fields))


@transaction.atomic
def delete_base(*, actor: Member, base: CaseBase) -> None:
    with changing(actor, base, Access.MANAGE):
        discard(CaseImage.objects.filter(case__base=base))
    transaction.on_commit(store_of(base.uid).withdraw)
    base.delete()


def set_member(*, actor: Member, base: CaseBase, member: Member, access: str) -> Membership:
    with changing(actor, base, Access.MANAGE):
        fields = {"access": access}
        membership = base.memberships.update_or_create(member=member, defaults=fields)[0]
        _keep_a_manager(base)
    return membership


def remove_member(*, actor: Member, base: CaseBase, member: Member) -> None:
    """Anyone may leave. Images that only the leaver could see go too."""
    with changing(actor, base, Access.READ if actor == member else Access.MANAGE):
        had_manager = base.has_manager
        base.memberships.filter(member=member).delete()
        if had_manager:
            _keep_a_manager(base)
        discard(waiting_images(base, member))


def hand_over(*, base: CaseBase, member: Member) -> None:
    """Give a base a manager when its last was removed from the site. Only a command does this."""
    if base.has_manager:
        raise RefusedError(_("This case base has a manager, who chooses its members."))
    base.memberships.update_or_create(member=member, defaults={"access": Access.MANAGE})


def _keep_a_manager(base: CaseBase) -> None:
    if not base.has_manager:
        raise RefusedError(_("A case base needs a manager. Make another member one first."))
