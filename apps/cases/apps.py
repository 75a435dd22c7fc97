from importlib import import_module

from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "apps.cases"

    def ready(self) -> None:
        import_module("apps.cases.selectors")  # It tells the ontologies how to count cases.
