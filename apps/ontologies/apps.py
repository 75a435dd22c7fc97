from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class OntologiesConfig(AppConfig):
    name = "apps.ontologies"

    def ready(self) -> None:
        post_migrate.connect(_install_built_in, sender=self)


def _install_built_in(**kwargs: Any) -> None:
    from apps.ontologies.builtin import install  # Models cannot load before their app.

    install()
