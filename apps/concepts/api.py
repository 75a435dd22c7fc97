from collections.abc import Callable, Iterator

from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import mixins
from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead
from apps.accounts.endpoints import POST_TO_ONE, Endpoint, EndpointSet, operation
from apps.concepts import details, exports, serializers
from apps.concepts.graph import VisibleNet, net_for
from apps.concepts.models import Doubt
from apps.concepts.net import doubts
from apps.core.api import AnyContentType
from tagsite.methods.visual.graph import EdgeRule

EXPORTS: dict[str, tuple[Callable[[VisibleNet, EdgeRule], Iterator[bytes]], str]] = {
    "graphml": (exports.as_graphml, "application/graphml+xml"),
    "csv": (exports.as_csv, "text/csv; charset=utf-8"),
}


class ConceptsView(Endpoint):
    permission_classes = [VisitorsMayRead]

    def net(self) -> VisibleNet:
        return net_for(self.request.user, self.query["measure"])


class NetView(ConceptsView):
    @operation(serializers.NetSerializer, query=serializers.NetQuerySerializer)
    def get(self) -> Response:
        """The concepts, laid out and clustered, and their edges, the shortest first."""
        net, most = self.net(), self.query["most_edges"]
        names, columns = [node.name for node in net.nodes], net.edges(self.query["edges"])
        edges = zip(*(column[:most].tolist() for column in columns), strict=True)
        shown = {
            "nodes": list(map(vars, net.nodes)),
            "edges": [{"a": names[a], "b": names[b], "distance": far} for a, b, far in edges],
            "edge_count": len(columns[0]),
            "clusters": serializers.ClusterSerializer(net.clusters, many=True).data,
        }
        return Response(shown)  # The serializer would be slow on half a million edges.


class ExportView(ConceptsView):
    content_negotiation_class = AnyContentType
    extension = "graphml"

    @operation(query=serializers.EdgesQuerySerializer, responses=bytes)
    def get(self) -> HttpResponse:
        """The net as a file. GraphML holds nodes and edges; CSV holds a row for each edge."""
        write, media_type = EXPORTS[self.extension]
        name = f"concepts-{self.query['measure']}.{self.extension}"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return HttpResponse(write(self.net(), self.query["edges"]), media_type, headers=headers)


class ConceptView(ConceptsView):
    @operation(serializers.ConceptSerializer, query=serializers.ConceptQuerySerializer)
    def get(self) -> details.Concept:
        """One concept's typical photos, neighbours and latent topics."""
        return details.concept_named(self.net(), self.query["name"])


class PairView(ConceptsView):
    @operation(serializers.ConceptPairSerializer, query=serializers.PairQuerySerializer)
    def get(self) -> details.Pair:
        """The evidence that two concepts are related."""
        return details.pair_named(self.net(), self.query["a"], self.query["b"])


class DoubtViewSet(mixins.ListModelMixin, EndpointSet):
    """Tags on your own photos that fit neither the picture nor its other tags."""

    serializer_class = serializers.DoubtSerializer

    def get_queryset(self) -> QuerySet[Doubt]:
        return doubts.doubts_of(self.member)

    @operation(route=POST_TO_ONE)
    def keep(self) -> None:
        """Keep the tag, and never ask about it again."""
        doubts.settle(actor=self.member, doubt=self.get_object(), is_right=True)

    @operation(route=POST_TO_ONE)
    def remove(self) -> None:
        """Take the tag off the photo."""
        doubts.settle(actor=self.member, doubt=self.get_object(), is_right=False)
