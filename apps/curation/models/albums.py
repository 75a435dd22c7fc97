from typing import Self

from django.db import models
from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from apps.accounts.models import Member
from apps.core.query import Filter, parse, with_filters

MAX_ALBUM_NAME_LENGTH = 200


class AlbumQuerySet(models.QuerySet["Album"]):
    def visible_to(self, member: Member) -> Self:
        albums = self.filter(models.Q(owner=member) | models.Q(is_shared=True))
        return albums.select_related("owner")


class Album(models.Model):
    """A saved search. Each member who opens it sees the matches that they may see."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_ALBUM_NAME_LENGTH)
    key = models.TextField()
    q = models.TextField(blank=True)
    method = models.CharField(max_length=20)
    measure = models.CharField(max_length=40, blank=True)
    sort = models.CharField(max_length=20)
    expand = models.BooleanField(default=False)
    without = models.JSONField(default=list, blank=True)  # the concepts that `expand` leaves out
    is_shared = models.BooleanField(default=False)

    objects = AlbumQuerySet.as_manager()

    class Meta:
        ordering = ["key", "id"]
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="album_named_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("album", args=[self.pk])

    @property
    def query(self) -> str:
        """In an album that others open, “mine” has to go on meaning its owner's."""
        if not self.is_shared or "mine" not in self.q.lower():
            return self.q
        owners = Filter("owner", self.owner.username)

        def fixed(clause: Filter) -> Filter:
            return owners if (clause.name, clause.value.lower()) == ("is", "mine") else clause

        return str(with_filters(parse(self.q), fixed))

    @property
    def parameters(self) -> QueryDict:
        """The search, as the address of a results page gives it."""
        widening = {"expand": "true", "without": self.without} if self.expand else {}
        named = {"q": self.query, "method": self.method, "measure": self.measure, "sort": self.sort}
        given = {name: value for name, value in (named | widening).items() if value}
        return QueryDict(urlencode(given, doseq=True))
