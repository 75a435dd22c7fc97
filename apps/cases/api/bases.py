from django.db.models import QuerySet
from rest_framework import mixins

from apps.accounts.endpoints import ReadableSet, operation
from apps.accounts.selectors import member_named
from apps.cases import selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import CaseBase, Membership
from apps.cases.services import bases


class CaseBaseViewSet(mixins.DestroyModelMixin, ReadableSet):
    """The case bases of which you are a member. For research and teaching, not for diagnosis."""

    descriptions = {
        "retrieve": "One base, with your `access` to it and its number of cases.",
        "destroy": "Delete a base for good, with all its cases and images. For its managers.",
    }
    serializer_class = serializers.CaseBaseSerializer
    lookup_field, lookup_value_converter = "slug", "str"

    def get_queryset(self) -> QuerySet[CaseBase]:
        return selectors.with_counts(selectors.bases_of(self.member))

    @operation(serializers.CaseBaseSerializer, body=serializers.NewCaseBaseSerializer, status=201)
    def create(self) -> CaseBase:
        """Start a case base, which you then manage."""
        return self.get_queryset().get(pk=bases.create_base(actor=self.member, **self.body).pk)

    @operation(serializers.CaseBaseSerializer, body=serializers.CaseBaseEditSerializer)
    def partial_update(self) -> CaseBase:
        """Change the title, the description or the term that heads the assessments."""
        bases.edit_base(actor=self.member, base=self.get_object(), **self.body)
        return self.get_object()

    def perform_destroy(self, instance: CaseBase) -> None:
        bases.delete_base(actor=self.member, base=instance)


class MembersView(BaseView):
    @operation(serializers.CaseMemberSerializer, many=True)
    def get(self) -> QuerySet[Membership]:
        """The members of a base, each with their access."""
        return self.base.memberships.select_related("member")


class MemberView(BaseView):
    @operation(serializers.CaseMemberSerializer, body=serializers.CaseAccessSerializer)
    def put(self) -> Membership:
        """Add a member, or change their access."""
        member = member_named(self.kwargs["name"])
        return bases.set_member(actor=self.member, base=self.base, member=member, **self.body)

    @operation()
    def delete(self) -> None:
        """Remove a member, or leave. Their unconfirmed images are deleted."""
        member = selectors.member_in(self.base, self.kwargs["name"])
        bases.remove_member(actor=self.member, base=self.base, member=member)
