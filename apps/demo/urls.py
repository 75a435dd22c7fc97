from django.urls import path

from apps.demo import api, views

pages = [path("demo/", views.load_demo, name="load-demo")]
endpoints = [path("demo/", api.DemoView.as_view(), name="demo")]
