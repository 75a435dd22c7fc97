from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.accounts.selectors import member_named
from apps.cases import selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import CaseBase, Membership
from apps.cases.services import bases
from apps.core.api import validated


class CaseBaseViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """The case bases of which you are a member. For research and teaching, not for diagnosis."""

    descriptions = {
        "retrieve": "One base, with your `access` to it and its number of cases.",
        "destroy": "Delete a base for good, with all its cases and images. For its managers.",
    }
    queryset = CaseBase.objects.none()
    serializer_class = serializers.CaseBaseSerializer
    lookup_field = "slug"

    def get_queryset(self) -> QuerySet[CaseBase]:
        return selectors.with_counts(selectors.bases_of(member_of(self.request)))

    @extend_schema(
        request=serializers.NewCaseBaseSerializer, responses={201: serializers.CaseBaseSerializer}
    )
    def create(self, request: Request) -> Response:
        """Start a case base, which you then manage."""
        body = validated(serializers.NewCaseBaseSerializer, request.data)
        base = bases.create_base(actor=member_of(request), **body)
        answer = self.get_serializer(self.get_queryset().get(pk=base.pk))
        return Response(answer.data, status=status.HTTP_201_CREATED)

    @extend_schema(request=serializers.CaseBaseEditSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change the title, the description or the term that heads the assessments."""
        base = self.get_object()
        body = validated(serializers.CaseBaseEditSerializer, request.data)
        bases.edit_base(actor=member_of(request), base=base, **body)
        return Response(self.get_serializer(base).data)

    def perform_destroy(self, instance: CaseBase) -> None:
        bases.delete_base(actor=member_of(self.request), base=instance)


class MembersView(BaseView, generics.ListAPIView):
    """The members of a base, each with their access."""

    serializer_class = serializers.CaseMemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return self.base.memberships.select_related("member")


class MemberView(BaseView):
    serializer_class = serializers.CaseMemberSerializer

    @extend_schema(request=serializers.CaseAccessSerializer)
    def put(self, request: Request, slug: str, name: str) -> Response:
        """Add a member, or change their access."""
        body = validated(serializers.CaseAccessSerializer, request.data)
        membership = bases.set_member(
            actor=self.member, base=self.base, member=member_named(name), **body
        )
        return Response(self.get_serializer(membership).data)

    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Remove a member, or leave. Their unconfirmed images are deleted."""
        member = selectors.member_in(self.base, name)
        bases.remove_member(actor=self.member, base=self.base, member=member)
        return Response(status=status.HTTP_204_NO_CONTENT)
