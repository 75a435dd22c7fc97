"""PostgreSQL, Redis and an S3 stand-in, each started afresh on loopback.

`python -m tests.support.servers COMMAND...` runs a command with the site set to use the first two.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import httpx
import psycopg
import redis

STARTED_FOR_TESTS = "TAGSITE_TESTS_ON_SERVERS"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=120):
    """Wait until a check returns something true without raising."""
    deadline, error = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if outcome := condition():
                return outcome
        except Exception as raised:
            error = raised
        time.sleep(0.1)
    raise AssertionError(f"Gave up waiting for {what}") from error


def postgres_folder():
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


def are_installed():
    return bool(postgres_folder() and shutil.which("redis-server"))


class Server:
    user = None
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tagsite-server-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(
            self.command(), user=self.user, cwd=self.folder,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        wait_for(self.answers, type(self).__name__)

    def stop(self, by=None):
        self.process.send_signal(by or self.stop_signal)
        self.process.wait()


class Postgres(Server):
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    stop_signal = signal.SIGINT

    def __init__(self, *, is_durable=True):
        self.is_durable, self.password = is_durable, secrets.token_hex(16)

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
        subprocess.run(
            [
                postgres_folder() / "initdb", "--pgdata=data", "--username=tagsite", "--no-sync",
                "--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C.UTF-8",
            ],
            user=self.user, cwd=self.folder, check=True, capture_output=True,
        )  # fmt: skip

    def command(self):
        return [
            postgres_folder() / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port),
            "-k", "", *([] if self.is_durable else ["-F"]),
        ]  # fmt: skip

    def answers(self):
        with psycopg.connect(self.url("postgres")):
            return True

    def url(self, name):
        return f"postgres://tagsite:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        return _create_database(self.url("postgres"))


class Redis(Server):
    def command(self):
        return [
            "redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "",
            "--databases", "500",
        ]  # fmt: skip

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        with redis.Redis.from_url(self.url) as client:
            return client.ping()

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class Buckets(Server):
    """Moto's server, which speaks S3."""

    def command(self):
        return [sys.executable, "-m", "moto.server", "--host=127.0.0.1", f"--port={self.port}"]

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def new_bucket(self):
        """Return the settings of a site that keeps its files in a new bucket."""
        name, url = f"site-{secrets.token_hex(4)}", f"http://127.0.0.1:{self.port}"
        httpx.put(f"{url}/{name}", trust_env=False).raise_for_status()
        return {
            "TAGSITE_S3_BUCKET": name,
            "TAGSITE_S3_URL": url,
            "TAGSITE_S3_REGION": "us-east-1",
            "TAGSITE_S3_ACCESS_KEY": "test",
            "TAGSITE_S3_SECRET_KEY": "test",
            "TAGSITE_SECRET_KEY": secrets.token_hex(32),
            "AWS_EC2_METADATA_DISABLED": "true",
        }


def _create_database(server_url):
    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


@cache
def servers_for(home):
    """Under `main`, return settings that give a site a database and a broker of its own."""
    if not os.environ.get(STARTED_FOR_TESTS):
        return {}
    broker = os.environ["TAGSITE_BROKER_URL"]
    with redis.Redis.from_url(broker) as client:
        number = client.incr("sites")
    return {
        "TAGSITE_DATABASE_URL": _create_database(os.environ["TAGSITE_DATABASE_URL"]),
        "TAGSITE_BROKER_URL": f"{broker.rpartition('/')[0]}/{number}",
    }


def main():
    with Postgres(is_durable=False) as postgres, Redis() as broker:
        settings = {
            "TAGSITE_DATABASE_URL": postgres.new_database(),
            "TAGSITE_BROKER_URL": broker.url,
            STARTED_FOR_TESTS: "1",
        }
        return subprocess.run(sys.argv[1:], env=os.environ | settings).returncode


if __name__ == "__main__":
    sys.exit(main())
