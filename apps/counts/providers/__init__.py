"""To add a service, subclass `Provider` and list it here and in the `COUNT_SERVICES` setting."""

from apps.counts.providers.base import Provider
from apps.counts.providers.flickr import Flickr
from apps.counts.providers.mediawiki import Commons, Wikipedia

PROVIDERS: dict[str, type[Provider]] = {each.name: each for each in (Wikipedia, Commons, Flickr)}
