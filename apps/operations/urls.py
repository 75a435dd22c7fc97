from django.urls import path

from apps.photos.views.upload import upload

pages = [path("", upload, name="browse"), path("photos/<int:pk>/", upload, name="photo")]
endpoints: list = []
