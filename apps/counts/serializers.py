from django.urls import reverse
from rest_framework import serializers

from apps.core.api import Choice
from apps.counts import reports
from apps.counts.models import MAX_SAMPLES, Sample, SampleSet, Source
from apps.counts.providers import PROVIDERS
from apps.counts.services import SETTING_LABELS

PICTURE_SOURCES = [(name, each.label) for name, each in PROVIDERS.items() if each.has_pictures]


class CoverageSerializer(serializers.Serializer):
    tags = serializers.IntegerField()
    tags_planned = serializers.IntegerField()
    pairs = serializers.IntegerField()
    pairs_planned = serializers.IntegerField()
    unanswered = serializers.IntegerField()


class CountSourceSerializer(serializers.Serializer):
    name = serializers.CharField(source="source.name")
    is_on = serializers.BooleanField(source="source.is_on")
    contact = serializers.CharField(source="source.contact")
    language = serializers.CharField(source="source.language")
    has_key = serializers.SerializerMethodField()
    total = serializers.IntegerField(source="source.total", allow_null=True)
    daily_budget = serializers.IntegerField(source="source.daily_budget")
    calls_today = serializers.IntegerField(source="source.calls_today")
    state = serializers.CharField(help_text="off, fetching, current, paused or stopped")
    explanation = serializers.CharField()
    error = serializers.CharField(source="source.error")
    resumes = serializers.DateTimeField(allow_null=True)
    coverage = CoverageSerializer()
    is_testing = serializers.BooleanField(source="source.wants_test")
    tested = serializers.DateTimeField(source="source.tested", allow_null=True)
    test_error = serializers.CharField(source="source.test_error")

    def get_has_key(self, report: reports.Report) -> bool:
        return bool(report.source.key)


class CountSettingsSerializer(serializers.ModelSerializer):
    also_accepts = CountSourceSerializer().fields.keys()

    class Meta:
        model = Source
        fields = list(SETTING_LABELS)


class SampleWishSerializer(serializers.Serializer):
    tag = serializers.CharField(max_length=200)
    provider = Choice(PICTURE_SOURCES)
    wanted = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLES, default=50)


class SampleSetSerializer(serializers.ModelSerializer):
    provider = serializers.CharField(source="source_id")
    size = serializers.IntegerField()

    class Meta:
        model = SampleSet
        fields = ["id", "tag", "provider", "wanted", "size", "is_complete", "error"]


class SampleSerializer(serializers.ModelSerializer):
    picture = serializers.SerializerMethodField()

    class Meta:
        model = Sample
        fields = ["id", "picture", "page", "author", "licence", "expires"]

    def get_picture(self, sample: Sample) -> str:
        return self.context["request"].build_absolute_uri(reverse("api:sample", args=[sample.pk]))
