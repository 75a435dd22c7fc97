"""A small collection whose concepts differ in how they look and in the tags they share."""

import numpy as np
from PIL import Image

from apps.jobs.scheduler import run_until_idle
from apps.photos.models import Photo
from tests.support.files import encoded

# Each concept's stripes (their angle in degrees) and its companion tag.
LOOKS = {
    "fence": (0, "garden"),
    "reeds": (8, "garden"),
    "blinds": (90, "home"),
    "shelves": (98, "home"),
}


def striped(angle, number):
    random, (y, x) = np.random.default_rng([angle, number]), np.mgrid[:96, :96]
    along = x * np.cos(np.radians(angle)) + y * np.sin(np.radians(angle))
    levels = 128 + 90 * np.sin(along * random.uniform(0.3, 0.6) + random.uniform(0, 6))
    return encoded(Image.fromarray((levels + random.normal(0, 3, x.shape)).astype(np.uint8)))


def add_concept(person, *tags, angle=45, count=10, **fields):
    numbers = range(Photo.objects.count(), Photo.objects.count() + count)
    return [person.upload(*tags, data=striped(angle, number), **fields) for number in numbers]


def learn_looks(person):
    """Return each concept's photo ids. Half of them carry the companion, which is a concept too."""
    photos = {
        name: add_concept(person, name, companion, angle=angle, count=5)
        + add_concept(person, name, angle=angle, count=5)
        for name, (angle, companion) in LOOKS.items()
    }
    run_until_idle()
    return photos


def net_of(person, **query):
    response = person.get("concepts/net/", **query)
    assert response.status_code == 200, response.content
    return response.json()


def counts_in_net(person):
    return {node["name"]: node["count"] for node in net_of(person)["nodes"]}


def score(person, a, b, measure="default"):
    response = person.get("relatedness/", a=a, b=b, measure=measure)
    assert response.status_code == 200, response.content
    return response.json()["score"]
