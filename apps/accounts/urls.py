from django.contrib.auth.views import LogoutView
from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.accounts import api, held_forms, views

pages = [
    path("sign-in/", views.SignInView.as_view(), name="sign-in"),
    path("send-again/", held_forms.send_again, name="send-again"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", views.account, name="account"),
    path("account/showing/", views.choose_what_to_show, name="showing"),
    path("account/password/", views.PasswordView.as_view(), name="password"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("members/", views.members, name="members"),
    path("members/<int:pk>/", views.change_member, name="change-member"),
    path("members/<int:pk>/password/", views.reset_password, name="reset-password"),
]

router = SimpleRouter(use_regex_path=False)
router.register("members", api.MemberViewSet)
router.register("tokens", api.TokenViewSet, basename="token")
endpoints = [
    path("me/", api.MeView.as_view(), name="me"),
    path("me/password/", api.PasswordView.as_view(), name="password"),
    *router.urls,
]
