from django import template
from django.template.loader import render_to_string

from apps.search.selectors import SearchParams, expansion_of

register = template.Library()


@register.simple_tag(takes_context=True)
def expansion(context: template.RequestContext, params: SearchParams) -> str:
    """Show the concepts that widen a search, or offer them."""
    additions = expansion_of(context["results"].index, params)
    without = {addition.name: [*params.without, addition.name] for addition in additions}
    shown = {"params": params, "without": without}
    return render_to_string("search/expansion.html", shown, context.request)
