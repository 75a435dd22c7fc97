import pytest

from apps.jobs.scheduler import run_until_idle

LISTS = {
    "bridge": ["london", "big ben", "thames"],
    "wheel": ["london", "london eye", "thames"],
    "tower": ["london", "big ben", "night"],
    "skyline": ["big ben", "london eye", "london"],
    "clock": ["big ben"],
    "shore": ["beach", "sea", "sand"],
    "waves": ["sea", "beach", "waves"],
    "dunes": ["sand", "beach"],
    "walk": ["dogs", "beach", "sand"],
    "puppy": ["dog", "puppy", "garden"],
    "coffee": ["Café", "f/2.8"],
    "blank": [],
}


class Album(dict):
    """Photo ids by nickname."""

    def names(self, ids):
        nicknames = {pk: name for name, pk in self.items()}
        return [nicknames[pk] for pk in ids]


@pytest.fixture
def album(owner):
    photos = Album({name: owner.upload(*tags) for name, tags in LISTS.items()})
    run_until_idle()
    return photos
