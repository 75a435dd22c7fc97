from rest_framework import serializers

from apps.accounts.endpoints import Endpoint, operation
from apps.core.api import Choice
from apps.index.visible import index_for
from apps.photos.api.photos import PhotoEndpoint
from apps.photos.serializers import PhotoIds
from apps.photos.services import editing
from apps.search import selectors
from apps.search.suggestions import methods


class SuggestionQuerySerializer(serializers.Serializer):
    method = Choice(methods.METHODS, default=methods.DEFAULT_METHOD)


class SuggestionSerializer(serializers.Serializer):
    name = serializers.CharField()
    score = serializers.FloatField()
    why = serializers.CharField()


class DecisionSerializer(serializers.Serializer):
    name = serializers.CharField()
    accept = PhotoIds()
    reject = PhotoIds()


class SuggestionsView(PhotoEndpoint):
    @operation(SuggestionSerializer, query=SuggestionQuerySerializer, many=True)
    def get(self) -> list[methods.Suggestion]:
        """Tags that the photo lacks, best first."""
        photo, index = self.get_object(), index_for(self.request.user)
        return methods.suggestions_for(index, selectors.row_of(index, photo), **self.query)


class DecisionsView(Endpoint):
    @operation(body=DecisionSerializer)
    def post(self) -> None:
        """Accept a tag for some photos and reject it for others. Rejections are learnt from."""
        editing.decide_on_tag(actor=self.member, **self.body)
