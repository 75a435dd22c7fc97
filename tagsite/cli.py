"""The `tagsite` command, which is also `manage.py`."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

USAGE = """\
usage: tagsite COMMAND [options]

  serve       run the site: web server, workers and scheduler
  demo        load a small sample collection
  user        add a member, or give one a token or a new password
  import      add photos from files, folders and zips
  folder      use folders of photos where they lie
  export      write photos to a folder, with sidecars and a manifest
  bulk        tag, share or delete the matches of a search
  tags        rename and merge tags; set aliases and implications
  undo        take back a bulk edit or a change of tags
  album       list, save and delete saved searches
  cases       import, export and search case bases
  ontology    import or export an ontology
  evaluate    measure search and relatedness on labelled data
  backup      copy the whole site into one file, while it runs
  restore     bring a backup back, also into PostgreSQL or S3
  verify      find missing, damaged and orphaned files
  rebuild     learn everything derived again
  web         run the web server on its own
  worker      run one worker on its own
  scheduler   run the scheduler on its own
  ready       check that the database, files and broker can be reached

`tagsite COMMAND --help` describes one command. `tagsite help` also lists Django's own.
"""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE, end="")
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks a character must not end a command whose work is done.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Not setdefault: another Django project's variable may be left in the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tagsite.settings"
    try:
        execute_from_command_line(["tagsite", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"tagsite: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
