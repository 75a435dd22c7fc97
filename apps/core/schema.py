"""What the OpenAPI schema says of every operation, beyond what its view declares."""

import inspect
from typing import Any

from drf_spectacular.openapi import AutoSchema

ACTIONS = {
    "list": "List them.",
    "create": "Add one.",
    "retrieve": "Read one.",
    "partial_update": "Change the fields that you send.",
    "destroy": "Delete one.",
    "post": "Add one.",
    "delete": "Delete one.",
}
REFUSAL = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "What to change."}},
    "required": ["detail"],
}


class Schema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        """Inherited actions have no docstring, so a view may describe them in `descriptions`.

        Failing both, an operation gets its subject's docstring and what it does.
        """
        action = getattr(self.view, "action", None) or self.method.lower()
        if described := getattr(self.view, "descriptions", {}).get(action):
            return described
        handler = getattr(self.view, action)
        if handler.__doc__ and not handler.__module__.startswith("rest_framework"):
            return inspect.cleandoc(handler.__doc__)
        subject = inspect.cleandoc(type(self.view).__doc__ or f"{self.view.get_view_name()}.")
        return f"{subject} {ACTIONS.get(action, '')}".strip()

    def get_summary(self) -> str:
        return self.get_description().split("\n")[0].split(". ")[0].strip(".").replace("`", "")

    def get_operation(self, *args: Any, **options: Any) -> Any:
        operation = super().get_operation(*args, **options)
        if operation:
            content = {"application/json": {"schema": REFUSAL}}
            operation["responses"]["4XX"] = {"description": "A refusal.", "content": content}
        return operation
