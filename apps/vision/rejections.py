"""What people said is not in a photo. Search and suggestions leave it out and learn from it."""

from collections.abc import Collection

from apps.vision.models import Rejection


def photos_rejected_for(keys: Collection[str]) -> list[int]:
    return list(Rejection.objects.filter(key__in=keys).values_list("photo_id", flat=True))


def rejections_of(photo_ids: Collection[int]) -> list[tuple[int, str]]:
    return list(Rejection.objects.filter(photo__in=photo_ids).values_list("photo_id", "key"))


def remember(photo_ids: Collection[int], key: str) -> None:
    rows = [Rejection(photo_id=photo_id, key=key) for photo_id in photo_ids]
    Rejection.objects.bulk_create(rows, ignore_conflicts=True)


def forget(photo_ids: Collection[int], key: str) -> None:
    Rejection.objects.filter(photo__in=photo_ids, key=key).delete()


def carry_over(old_key: str, new_key: str) -> None:
    """Let a tag's rejections follow it to a new name. The old stay, in case that is undone."""
    remember(photos_rejected_for([old_key]), new_key)
