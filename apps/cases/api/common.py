from functools import cached_property

from rest_framework.request import Request

from apps.accounts.endpoints import Endpoint
from apps.cases import selectors
from apps.cases.models import Case, CaseBase


class BaseView(Endpoint):
    """An endpoint inside one case base. A non-member gets 404 before anything else is read."""

    @cached_property
    def base(self) -> CaseBase:
        return selectors.base_for(self.member, self.kwargs["slug"])

    @cached_property
    def case(self) -> Case:
        return selectors.case_in(self.base, self.kwargs["pk"])

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not getattr(self, "swagger_fake_view", False):
            _ = self.base
