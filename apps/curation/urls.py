from django.urls import path

from apps.curation.api import review as review_api
from apps.curation.views import review

pages = [
    path("review/", review.review_tag, name="review-tag"),
    path("near-duplicates/", review.duplicates, name="near-duplicates"),
]

endpoints = [
    path("review/", review_api.ReviewView.as_view(), name="review"),
    path("near-duplicates/", review_api.NearDuplicatesView.as_view(), name="near-duplicates"),
]
