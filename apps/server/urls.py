from django.urls import path

from apps.server import monitoring

pages = [
    path("healthz", monitoring.alive, name="alive"),
    path("readyz", monitoring.ready, name="ready"),
]
endpoints = [path("metrics/", monitoring.MetricsView.as_view(), name="metrics")]
