from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import VisitorsMayRead, member_of
from apps.core.api import Choice, StrictSerializer, validated
from apps.index.visible import scope_of
from apps.photos.models import Photo
from apps.search import selectors
from apps.search.suggestions import methods, services


class SuggestionQuerySerializer(serializers.Serializer):
    method = Choice(methods.METHODS, default=methods.DEFAULT_METHOD)


class SuggestionSerializer(serializers.Serializer):
    name = serializers.CharField()
    score = serializers.FloatField()
    why = serializers.CharField()


def photo_ids() -> serializers.ListField:
    ids = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(child=ids, default=list, max_length=services.DECIDED_AT_ONCE)


class DecisionSerializer(StrictSerializer):
    name = serializers.CharField()
    accept = photo_ids()
    reject = photo_ids()


class SuggestionsView(GenericAPIView):
    permission_classes = [VisitorsMayRead]
    serializer_class = SuggestionSerializer

    @extend_schema(
        parameters=[SuggestionQuerySerializer], responses=SuggestionSerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Tags that the photo lacks, best first."""
        photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
        method = validated(SuggestionQuerySerializer, request.query_params)["method"]
        scope = scope_of(request.user)
        suggestions = methods.suggestions_for(scope, selectors.row_of(scope, photo), method)
        page = self.paginate_queryset(suggestions)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class DecisionsView(APIView):
    @extend_schema(request=DecisionSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Accept a tag for some photos and reject it for others. Rejections are learnt from."""
        services.decide(actor=member_of(request), **validated(DecisionSerializer, request.data))
        return Response(status=204)
