import io
from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random

from apps.accounts.models import Member
from apps.demo.places import PLACES
from apps.demo.samples import SAMPLES
from apps.demo.scenes import LIGHT_TAGS, LIGHTS, Scene
from apps.photos.services.adding import add_photo

# In each description, so that one search finds them all, and no tag has to.
MARK = "tagsite demo"
# With three lights, that is twelve of a place: a concept needs ten.
SCENES_IN_EACH_LIGHT = 4
SIZE = len(SAMPLES) + len(PLACES) * len(LIGHTS) * SCENES_IN_EACH_LIGHT


def load_demo(*, owner: Member) -> int:
    """Add the demo as the owner's shared photos, and return how many were new."""
    return sum(adding_demo(owner))


def adding_demo(owner: Member) -> Iterator[bool]:
    """Add one picture after another, and yield whether it was new."""
    add = partial(add_photo, owner=owner)
    for sample in SAMPLES:
        file, name, tags = io.BytesIO(sample.read()), sample.file, sample.tags.split(";")
        text = f"From the {MARK}, with model-labelled tags. Credit: {sample.credit}."
        yield add(file=file, filename=name, title=sample.title, tags=tags, description=text).is_new
    subjects = list(product(PLACES, LIGHTS, range(SCENES_IN_EACH_LIGHT)))
    Random(3).shuffle(subjects)
    for number, (draw, light, variant) in enumerate(subjects, 1):
        scene = Scene(light, seed=number)
        tags = draw(scene) + LIGHT_TAGS[light]
        # Some lack tags, which leaves search something to infer and Tidy something to do.
        kept = {("day", 3): 0, ("sunset", 3): 1}.get((light, variant))
        file, name = io.BytesIO(scene.jpeg()), f"drawing-{number:02}.jpg"
        added = add(file=file, filename=name, tags=tags[:kept], description=f"Drawn by the {MARK}.")
        yield added.is_new
