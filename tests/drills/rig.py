"""A throwaway site in one of the two set-ups, with the servers that it needs."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.utils.module_loading import import_string

from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis

SETUPS = ["embedded", "servers"]
TOPICS = [["cat", "kitten", "sofa"], ["sea", "beach", "boat"], ["snow", "ski", "peak"]]
WORDS = [word for topic in TOPICS for word in topic]


@dataclass
class Rig:
    site: Deployment
    postgres: Postgres | None
    redis: Redis | None


def some_tags(random):
    return random.sample(random.choice(TOPICS), 2) + random.sample(WORDS, random.randint(0, 1))


def new_member(site, name, role="member"):
    """Return a REST client. In this process, since starting a command takes seconds."""
    from apps.accounts.services import add_member, issue_token

    _token, secret = issue_token(member=add_member(name=name, role=role), name="drill")
    return site.client_with(secret)


@contextmanager
def rig_for(setup: str, **settings: str) -> Iterator[Rig]:
    """Django is set up on the site, which is not yet started. A failure leaves its folder."""
    folder = Path(tempfile.mkdtemp(prefix=f"tagsite-{setup}-"))
    with ExitStack() as stack:
        postgres = redis = None
        if setup == "servers":
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            settings |= {
                "TAGSITE_DATABASE_URL": postgres.new_database(),
                "TAGSITE_BROKER_URL": redis.url,
            }
        site = Deployment(folder / "site", **settings)
        site.join()
        import_string("apps.core.commands.migrate")()
        site.api = new_member(site, "admin", "admin")
        try:
            yield Rig(site, postgres, redis)
        except Exception as error:
            error.add_note(f"The site's log is {site.log}")
            raise
    shutil.rmtree(folder)
