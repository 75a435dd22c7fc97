from django.urls import path

from apps.operations import api, monitoring, views

pages = [
    path("demo/", views.load_demo, name="load-demo"),
    path("healthz", monitoring.alive, name="alive"),
    path("readyz", monitoring.ready, name="ready"),
]
endpoints = [
    path("demo/", api.DemoView.as_view(), name="demo"),
    path("metrics/", monitoring.MetricsView.as_view(), name="metrics"),
]
