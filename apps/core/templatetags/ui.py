"""Template helpers that every page has without loading them."""

from contextlib import suppress
from functools import cache
from itertools import zip_longest

from django import template
from django.apps import apps
from django.core.paginator import Page
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    """Draw one symbol of static/icons.svg."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, route: str, label: str) -> str:
    address, here = reverse(route), context.request.path
    is_current = here == address or (address != "/" and here.startswith(address))
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if is_current else "false", label
    )


@register.simple_tag(takes_context=True)
def slot(context: template.RequestContext, name: str) -> str:
    """Let higher apps add to a page: draw the template `slots/NAME.html` of each that has one."""
    return mark_safe("".join(each.render(context) for each in _templates_for_slot(name)))


@cache
def _templates_for_slot(name: str) -> list[template.Template]:
    found = []
    for app in apps.get_app_configs():
        with suppress(template.TemplateDoesNotExist):
            found.append(
                template.Engine.get_default().get_template(f"{app.label}/slots/{name}.html")
            )
    return found


@register.filter
def with_code(text: str) -> str:
    """Show what stands between backticks as code."""
    parts = text.split("`")
    pairs = zip_longest(parts[::2], parts[1::2])
    return format_html_join(
        "",
        "{}{}",
        ((plain, format_html("<code>{}</code>", code) if code else "") for plain, code in pairs),
    )


@register.filter
def nearby_pages(page: Page) -> list[int | str]:
    return list(page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1))
