from rest_framework import serializers

from apps.accounts.endpoints import Endpoint, operation
from apps.demo.services import load_demo


class DemoSerializer(serializers.Serializer):
    added = serializers.IntegerField()


class DemoView(Endpoint):
    @operation(DemoSerializer)
    def post(self) -> dict[str, int]:
        """Add the sample collection as your own shared photos."""
        return {"added": load_demo(owner=self.member)}
