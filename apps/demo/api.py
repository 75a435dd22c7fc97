from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import member_of
from apps.demo.services import load_demo


class DemoView(APIView):
    @extend_schema(
        request=None, responses=inline_serializer("Demo", {"added": serializers.IntegerField()})
    )
    def post(self, request: Request) -> Response:
        """Add the sample collection as your own shared photos."""
        return Response({"added": load_demo(owner=member_of(request))})
