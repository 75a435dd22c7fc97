"""Making many links of one kind. `url` and `querystring` would take a third of a page's time."""

from django import template
from django.utils.http import urlencode

register = template.Library()


@register.simple_tag(takes_context=True)
def query_up_to(context: template.RequestContext, last: str, **more: int | str) -> str:
    """Return this address's query without its page. It ends in `last=`, for a value to follow."""
    dropped = ("page", "stretch", "branch", last)
    kept = {name: own for name, own in context.request.GET.lists() if name not in dropped}
    given = {name: value for name, value in more.items() if value}
    return "?" + urlencode(kept | given | {last: ""}, doseq=True)


@register.filter
def for_id(address: str, pk: int) -> str:
    """Put an id into an address that was reversed with 0."""
    return address.replace("/0/", f"/{pk}/")
