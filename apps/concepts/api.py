from collections.abc import Callable, Iterator

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import VisitorsMayRead, member_of
from apps.concepts import details, exports, serializers
from apps.concepts.graph import Net, net_for
from apps.concepts.models import Doubt
from apps.concepts.net import doubts
from apps.core.api import AnyContentType, validated
from tagsite.methods.visual.graph import EdgeRule

EXPORTS: dict[str, tuple[Callable[[Net, EdgeRule], Iterator[bytes]], str]] = {
    "graphml": (exports.as_graphml, "application/graphml+xml"),
    "csv": (exports.as_csv, "text/csv; charset=utf-8"),
}


class NetView(APIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(parameters=[serializers.NetQuerySerializer], responses=serializers.NetSerializer)
    def get(self, request: Request) -> Response:
        """The concepts, laid out and clustered, and their edges, the shortest first."""
        asked = validated(serializers.NetQuerySerializer, request.query_params)
        net = net_for(request.user, asked["measure"])
        names, columns = [node.name for node in net.nodes], net.edges(asked["edges"])
        edges = zip(*(column[: asked["most_edges"]].tolist() for column in columns), strict=True)
        return Response(
            {
                "nodes": list(map(vars, net.nodes)),
                "edges": [{"a": names[a], "b": names[b], "distance": far} for a, b, far in edges],
                "edge_count": len(columns[0]),
                "clusters": serializers.ClusterSerializer(net.clusters, many=True).data,
            }
        )


class ExportView(APIView):
    permission_classes = [VisitorsMayRead]
    content_negotiation_class = AnyContentType
    extension = "graphml"

    @extend_schema(parameters=[serializers.EdgesQuerySerializer], responses=OpenApiTypes.BINARY)
    def get(self, request: Request) -> HttpResponse:
        """The net as a file. GraphML holds nodes and edges; CSV holds a row for each edge."""
        asked = validated(serializers.EdgesQuerySerializer, request.query_params)
        write, media_type = EXPORTS[self.extension]
        name = f"concepts-{asked['measure']}.{self.extension}"
        return HttpResponse(
            write(net_for(request.user, asked["measure"]), asked["edges"]),
            content_type=media_type,
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )


class ConceptView(APIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(
        parameters=[serializers.ConceptQuerySerializer], responses=serializers.ConceptSerializer
    )
    def get(self, request: Request) -> Response:
        """One concept's typical photos, neighbours and latent topics."""
        asked = validated(serializers.ConceptQuerySerializer, request.query_params)
        concept = details.concept_named(net_for(request.user, asked["measure"]), asked["name"])
        return Response(serializers.ConceptSerializer(concept).data)


class PairView(APIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(
        parameters=[serializers.PairQuerySerializer], responses=serializers.ConceptPairSerializer
    )
    def get(self, request: Request) -> Response:
        """The evidence that two concepts are related."""
        asked = validated(serializers.PairQuerySerializer, request.query_params)
        pair = details.pair_named(net_for(request.user, asked["measure"]), asked["a"], asked["b"])
        return Response(serializers.ConceptPairSerializer(pair).data)


class DoubtViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Tags on your own photos that fit neither the picture nor its other tags."""

    queryset = Doubt.objects.none()
    serializer_class = serializers.DoubtSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Doubt]:
        return doubts.doubts_of(member_of(self.request))

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, pk: str) -> Response:
        """Keep the tag, and never ask about it again."""
        doubts.settle(actor=member_of(request), doubt=self.get_object(), is_right=True)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, pk: str) -> Response:
        """Take the tag off the photo."""
        doubts.settle(actor=member_of(request), doubt=self.get_object(), is_right=False)
        return Response(status=status.HTTP_204_NO_CONTENT)
