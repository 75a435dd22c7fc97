from collections.abc import Iterable

from django import template

from apps.photos.models import LinkedFile, LinkedFolder, Photo

register = template.Library()


@register.filter
def links(photo: Photo) -> Iterable[LinkedFile]:
    files = [file for file in photo.all_files if file.is_linked]
    return LinkedFile.objects.filter(file__in=files).select_related("file", "folder")


@register.simple_tag
def has_linked_folders() -> bool:
    return LinkedFolder.objects.exists()
