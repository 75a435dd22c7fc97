from tests.support.site import Site


def test_a_small_command_loads_no_learner_and_survives_an_ascii_terminal(tmp_path):
    site = Site(tmp_path, PYTHONIOENCODING="ascii", PYTHONPROFILEIMPORTTIME="1")
    done = site.command("user", "add", "zoë")
    assert done.stdout.startswith("zo\\xeb can sign in")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "django" in imported
    assert not imported & {"numba", "scipy", "sqlalchemy"}


def test_an_unknown_time_zone_is_named(tmp_path):
    done = Site(tmp_path, TAGSITE_TIME_ZONE="Mars").command("ready", check=False)
    assert done.stderr == "tagsite: TAGSITE_TIME_ZONE must be like Europe/Rome, not 'Mars'.\n"
