"""What differs between two states of a term, in words, for history and release previews."""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.ontologies.merging import Clash
from apps.ontologies.records import Record, TermState

LabelOf = Callable[[str], str]

FIELD_NAMES = {
    "label": gettext_lazy("label"),
    "definition": gettext_lazy("definition"),
    "comment": gettext_lazy("comment"),
    "synonyms": gettext_lazy("synonyms"),
    "scopes": gettext_lazy("synonym scopes"),
    "alt_ids": gettext_lazy("other ids"),
    "xrefs": gettext_lazy("cross-references"),
    "parents": gettext_lazy("parents"),
    "associations": gettext_lazy("associations"),
    "obsolete": gettext_lazy("status"),
    "replaced_by": gettext_lazy("replaced by"),
    "consider": gettext_lazy("consider"),
}


class Difference(TypedDict):
    field: str
    removed: list[str]
    added: list[str]


def differences(before: TermState, after: TermState, label_of: LabelOf) -> list[Difference]:
    found: list[Difference] = []
    for name, title in FIELD_NAMES.items():
        if before.get(name) != after.get(name):
            old, new = (_shown(name, state.get(name), label_of) for state in (before, after))
            shared = set(old) & set(new) if name != "parents" or old != new else set()
            removed, added = ([text for text in side if text not in shared] for side in (old, new))
            found.append({"field": str(title), "removed": removed, "added": added})
    return found


def codes_named_in(states: Iterable[TermState]) -> set[str]:
    named = set[str]()
    for state in states:
        named.update(*(state.get(name, ()) for name in ("parents", "replaced_by", "consider")))
        named.update(target for _, target in state.get("associations", ()))
    return named


def explain(clash: Clash, label_of: LabelOf) -> str:
    if clash.kind == "dropped":
        return _("The release retires this term, which was edited here.")
    if clash.kind == "orphaned":
        return _("Its parent is retired with no replacement, so it moves to the top of the tree.")
    if clash.kind == "namesake":
        message = _("The release gives this label to %s too. Merge the two, or rename this one.")
        return message % clash.theirs[0]
    if clash.kind == "cycle":
        message = _("It is not placed under “%s”: with the local edits that would make a cycle.")
        return message % label_of(clash.theirs[0])
    theirs = ", ".join(_shown(clash.kind, clash.theirs, label_of))
    message = _("The local value of “%(field)s” stays. The release has “%(theirs)s”.")
    return message % {"field": FIELD_NAMES[clash.kind], "theirs": theirs}


def kind_of_change(before: Record | None, after: Record) -> str:
    if before is None:
        return "added"
    if before.obsolete != after.obsolete:
        return "retired" if after.obsolete else "restored"
    if before.parents != after.parents:
        return "moved"
    return "renamed" if before.label != after.label else "edited"


def _shown(name: str, value: Any, label_of: LabelOf) -> list[str]:
    if name == "obsolete":
        return [_("retired") if value else _("live")]
    if not value or isinstance(value, str):
        return [value] if value else []
    if name == "associations":
        return [f"{relation} → {label_of(target)}" for relation, target in value]
    if name == "scopes":
        return [f"{text} ({scope})" for text, scope in value.items()]
    is_terms = name in ("parents", "replaced_by", "consider")
    return [label_of(item) if is_terms else item for item in value]
