from django import template
from django.template.loader import render_to_string

from apps.search.selectors import Asked, expansion_of

register = template.Library()


@register.simple_tag(takes_context=True)
def expansion(context: template.RequestContext, asked: Asked) -> str:
    """Show the concepts that widen a search, or offer them."""
    additions = expansion_of(context["results"].scope, asked)
    without = {addition.name: [*asked.without, addition.name] for addition in additions}
    return render_to_string(
        "search/expansion.html", {"asked": asked, "without": without}, context.request
    )
