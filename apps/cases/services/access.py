from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases.models import Access, CaseBase
from apps.core.errors import NotAllowedError


def require(actor: Member, base: CaseBase, needed: Access) -> None:
    membership = base.memberships.filter(member=actor).first()
    if membership is None:
        raise Http404
    if Access.values.index(membership.access) < Access.values.index(needed):
        if needed == Access.MANAGE:
            raise NotAllowedError(_("Only a manager of this case base can do this."))
        raise NotAllowedError(_("You can read this case base, but not change it."))


@contextmanager
def changing(actor: Member, base: CaseBase, needed: Access = Access.WRITE) -> Iterator[None]:
    """Write to a base. Raising its revision locks it, and makes learning due."""
    with transaction.atomic():
        CaseBase.objects.filter(pk=base.pk).update(revision=F("revision") + 1)
        require(actor, base, needed)
        yield
    base.refresh_from_db(fields=["revision"])
