"""Loading the index and compiling its kernels before the first request needs them."""

import numpy as np
from django.db import connection
from django.urls import reverse

from apps.accounts.models import Member
from apps.core.query import parse
from apps.index import live
from apps.index.batch import Batch
from apps.index.cooccurrence import UNLEARNT
from apps.index.snapshot import Snapshot
from apps.index.visible import VisibleIndex
from apps.photos.selectors import TagLists
from apps.search import maps
from apps.search.clauses import match_query
from apps.search.matches import literal
from apps.search.ranking import by_tags
from apps.search.ranking.maxrel import MaxRel
from apps.search.results import Ranking
from apps.vision.warming import keep_warm
from tagsite.methods.tags.lists import count_values


def warm_up() -> None:
    lists = TagLists(np.array([1]), np.array([0, 1]), np.array([0], np.int32))
    model = UNLEARNT
    index = VisibleIndex(Snapshot.of(Batch.of(lists, {0: "a"}), model), model, Member())
    for method in (by_tags, MaxRel()):
        Ranking(index, match_query(index, parse('a OR "b c"'), method)).between(0, 1)
    by_tags.pairs_between(index, 0, 0)
    maps.clusters_in(Ranking(index, literal(index.visible)), maps.WORLD, 0)
    index.count_tags(index.visible_rows)
    for column in ("owners", "years"):
        count_values(index.snapshot[column], index.visible_rows, 1)
    live.current()
    reverse("browse")  # imports every view
    keep_warm()
    connection.close()
