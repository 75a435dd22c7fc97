"""A tag search with count and facets through REST, beside the same view on PostgreSQL."""

from collections import Counter
from functools import partial

import psycopg
from django.test import Client, override_settings
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Member
from apps.accounts.services import first_admin, issue_token
from apps.core.query import Filter, parse
from apps.index import cooccurrence, live
from apps.photos.models import Photo, Tag
from apps.search.api.results import ResultsView
from apps.search.facets import Facet
from apps.search.results import Hit
from benchmarks.collection import FULL_SIZE, Collection
from benchmarks.filling import fill_site
from benchmarks.harness import Row, best_time, summed
from benchmarks.postgres_peer import MATCHES, TAG_FACETS, postgres_holding
from tagsite import urls


class PeerResults:
    """What `Results` gives the view, from SQL. It does without the related-tags facet."""

    def __init__(self, database: psycopg.Connection, viewer: Member, name: str) -> None:
        self.viewer, self.why = viewer, f"tagged {name}"
        self.ask = partial(database.execute, params={"tag": Tag.objects.get(key=name).pk})
        tags = self.ask(TAG_FACETS).fetchall()
        groups = self.ask(f"SELECT owner, year, count(*) {MATCHES} GROUP BY owner, year").fetchall()
        owners, years = Counter(), Counter()
        for owner, year, count in groups:
            owners[owner] += count
            years[year] += count
        self.total = years.total()
        names = dict(Tag.objects.filter(pk__in=dict(tags)).values_list("pk", "name"))
        members = dict(Member.objects.filter(pk__in=owners).values_list("pk", "username"))
        self.facets = {
            "tags": [Facet.of_tag(names[tag], count) for tag, count in tags],
            "owners": [
                Facet(members[pk], n, Filter("owner", members[pk]))
                for pk, n in sorted(owners.items(), key=lambda pair: (-pair[1], pair[0]))
            ],
            "years": [
                Facet(str(year), years[year], Filter("year", str(year)))
                for year in sorted(years)[::-1]
            ],
        }

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, ranks: slice) -> list[Hit]:
        window = f"OFFSET {ranks.start} LIMIT {ranks.stop - ranks.start}"
        ids = [
            pk for (pk,) in self.ask(f"SELECT id {MATCHES} ORDER BY taken DESC, id DESC {window}")
        ]
        photos = Photo.objects.visible_to(self.viewer).for_showing(ids)
        return [Hit(photos[pk], 0, 1.0, self.why, False) for pk in ids]


class PeerView(ResultsView):
    database: psycopg.Connection

    def get(self, request: Request) -> Response:
        name = parse(request.query_params["q"]).clauses[0].value
        results = PeerResults(self.database, request.user, name)
        return self.answer(results)


urlpatterns = [path("peer/", PeerView.as_view()), *urls.urlpatterns]


def run(scale: float) -> list[Row]:
    collection = Collection.generate(round(FULL_SIZE * scale))
    fill_site(collection)
    cooccurrence.learn()
    live.rebuild()
    _token, secret = issue_token(member=first_admin(), name="Benchmark")
    client = Client(headers={"Host": "localhost", "Authorization": f"Token {secret}"})
    ours, peer = [], []
    with (
        postgres_holding(collection) as PeerView.database,
        override_settings(ROOT_URLCONF=__name__),
    ):
        for name in collection.rare_to_common(12):
            query = {"q": f"tag:{name}"}
            requests = [partial(client.get, url, query) for url in ("/api/v1/search/", "/peer/")]
            one, other = (request().json() for request in requests)
            assert (one["count"], one["results"]) == (other["count"], other["results"])
            assert all(one["facets"][kind] == other["facets"][kind] for kind in other["facets"])
            ours.append(best_time(requests[0], 5))
            peer.append(best_time(requests[1], 5))
    return [summed("search-http", ours, peer, "the same view on PostgreSQL", len(collection))]
