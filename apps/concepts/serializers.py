from rest_framework import serializers

from apps.concepts.relatedness import DEFAULT_MEASURE, MEASURES
from apps.core.api import Choice
from tagsite.methods.visual.graph import EdgeRule


class PhotoIds(serializers.ListField):
    child = serializers.IntegerField()


class MeasureQuerySerializer(serializers.Serializer):
    measure = Choice(MEASURES, default=DEFAULT_MEASURE)


class EdgesQuerySerializer(MeasureQuerySerializer):
    edges = Choice([rule.value for rule in EdgeRule], default=str(EdgeRule.NEAREST))


class NetQuerySerializer(EdgesQuerySerializer):
    most_edges = serializers.IntegerField(
        default=None, min_value=0, help_text="Give only this many of the edges, the shortest."
    )


class ConceptQuerySerializer(MeasureQuerySerializer):
    name = serializers.CharField()


class PairQuerySerializer(MeasureQuerySerializer):
    a = serializers.CharField()
    b = serializers.CharField()


class NodeSerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()
    cluster = serializers.IntegerField(help_text="-1 for a concept that is linked to no other.")
    x = serializers.FloatField()
    y = serializers.FloatField()
    cover = serializers.IntegerField(help_text="The id of a typical photo.")


class EdgeSerializer(serializers.Serializer):
    a = serializers.CharField()
    b = serializers.CharField()
    distance = serializers.FloatField()


class ClusterSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    cover = serializers.IntegerField(help_text="The id of a typical photo.")
    query = serializers.CharField(help_text="A search for the photos of its first 25 concepts.")


class NetSerializer(serializers.Serializer):
    nodes = NodeSerializer(many=True)
    edges = EdgeSerializer(many=True)
    edge_count = serializers.IntegerField(help_text="Before `most_edges` is applied.")
    clusters = ClusterSerializer(many=True)


class NeighbourSerializer(serializers.Serializer):
    name = serializers.CharField(source="node.name")
    distance = serializers.FloatField()


class TopicSerializer(serializers.Serializer):
    share = serializers.FloatField()
    photos = PhotoIds()


class ConceptSerializer(serializers.Serializer):
    name = serializers.CharField(source="node.name")
    count = serializers.IntegerField(source="node.count")
    cluster = serializers.IntegerField(source="node.cluster")
    query = serializers.CharField(source="node.query")
    photos = PhotoIds()
    neighbours = NeighbourSerializer(many=True)
    topics = TopicSerializer(many=True)
    samples = serializers.IntegerField(help_text="Fetched pictures that helped to train it.")


class ReadingSerializer(serializers.Serializer):
    name = serializers.CharField()
    score = serializers.FloatField(allow_null=True)


class PagesFoundSerializer(serializers.Serializer):
    provider = serializers.CharField()
    a = serializers.IntegerField()
    b = serializers.IntegerField()
    both = serializers.IntegerField()


class ConceptPairSerializer(serializers.Serializer):
    a = NodeSerializer()
    b = NodeSerializer()
    together = serializers.IntegerField(help_text="The photos that carry both.")
    shared_photos = PhotoIds()
    shared_neighbours = NodeSerializer(many=True)
    signals = ReadingSerializer(many=True)
    measures = ReadingSerializer(many=True)
    pages = PagesFoundSerializer(many=True)


class DoubtSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    photo = serializers.IntegerField(source="photo_id")
    tag = serializers.CharField(source="tag.name")
    why = serializers.CharField()


class AdditionSerializer(serializers.Serializer):
    name = serializers.CharField()
    near = serializers.CharField(help_text="The concept in the query that it stands in for.")
    score = serializers.FloatField()
