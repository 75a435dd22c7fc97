"""Template helpers that every page has without loading them."""

from contextlib import suppress
from functools import cache

from django import template
from django.apps import apps
from django.core.paginator import Page
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    """Draw one symbol of static/icons.svg."""
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, route: str, label: str) -> str:
    address, here = reverse(route), context.request.path
    is_current = here == address or (address != "/" and here.startswith(address))
    current = "page" if is_current else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, label)


@register.simple_tag(takes_context=True)
def slot(context: template.RequestContext, name: str) -> str:
    """Let higher apps add to a page: draw the template `slots/NAME.html` of each that has one."""
    return mark_safe("".join(each.render(context) for each in _templates_for_slot(name)))


@cache
def _templates_for_slot(name: str) -> list[template.Template]:
    found = []
    for app in apps.get_app_configs():
        with suppress(template.TemplateDoesNotExist):
            path = f"{app.label}/slots/{name}.html"
            found.append(template.Engine.get_default().get_template(path))
    return found


@register.filter
def nearby_pages(page: Page) -> list[int | str]:
    return list(page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1))
