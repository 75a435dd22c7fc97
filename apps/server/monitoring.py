"""The addresses that load balancers and Prometheus read."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework import permissions
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.access import open_to_anyone
from apps.core.api import AnyContentType
from apps.server import health, metrics


@open_to_anyone
@never_cache
def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


@open_to_anyone
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    parts = health.reachable_parts()
    # Without the broker, pages work and jobs wait, so taking this server out would help nobody.
    return JsonResponse(parts, status=200 if parts["database"] and parts["storage"] else 503)


class MetricsView(APIView):
    permission_classes = [permissions.IsAdminUser]
    content_negotiation_class = AnyContentType

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """Prometheus metrics, for admins."""
        text = generate_latest(metrics.REGISTRY)
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
