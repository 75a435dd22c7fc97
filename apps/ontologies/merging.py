"""Three-way merges of terms: a release under local edits, or a revert under later edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from apps.ontologies.graph import parents_first, shortest_path, successor
from apps.ontologies.names import name_key
from apps.ontologies.records import STATE_FIELDS, Record, TermState
from apps.ontologies.tidying import normalise

# Several replacements mean a split, so two sides' replacements must not be added together.
_WHOLE_VALUES = ("label", "definition", "comment", "obsolete", "replaced_by")


def merge(base: Record, ours: Record, theirs: Record) -> tuple[Record, list[str]]:
    """Apply to `ours` what changed from `base` to `theirs`, and name the fields that clash.

    Lists merge item by item. Where both sides set a value differently, ours stays.
    """
    if ours == base:
        return theirs, []
    merged, clashes = Record(ours.code), []
    for name in STATE_FIELDS:
        old, mine, new = (getattr(term, name) for term in (base, ours, theirs))
        if mine == old:
            value = new
        elif new in (old, mine):
            value = mine
        elif name in _WHOLE_VALUES:
            value = mine
            clashes.append(name)
        elif name == "scopes":
            value = new | mine
        else:
            value = _merged_items(old, mine, new)
        setattr(merged, name, value)
    return normalise(merged), clashes


def _merged_items(old: list[Any], mine: list[Any], new: list[Any]) -> list[Any]:
    def frozen(items: list[Any]) -> set[Any]:
        return {tuple(item) if isinstance(item, list) else item for item in items}

    before, ours, theirs = frozen(old), frozen(mine), frozen(new)
    return list((ours | theirs) - (before - ours) - (before - theirs))


def retired(term: Record, replaced_by: list[str] | None = None) -> Record:
    """Return the term taken out of the hierarchy, as the OBO Foundry retires one."""
    return replace(term, obsolete=True, replaced_by=replaced_by or [], parents=[], associations=[])


def repointed(
    term: Record, parents: Mapping[str, list[str]], targets: Mapping[str, list[str]]
) -> Record:
    """Return the term with some parents and association targets swapped for others."""
    moved = replace(
        term,
        parents=[
            new for old in term.parents for new in parents.get(old, [old]) if new != term.code
        ],
        associations=[
            [relation, new]
            for relation, old in term.associations
            for new in targets.get(old, [old])
            if new != term.code or old not in targets
        ],
    )
    return normalise(moved)


@dataclass(frozen=True)
class Clash:
    code: str
    kind: str  # a field on which the sides differ, or "dropped", "orphaned", "cycle", "namesake"
    theirs: Any = None


@dataclass
class MergedRelease:
    terms: dict[str, Record] = field(default_factory=dict)
    baselines: dict[str, TermState] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)


def merge_release(
    current: Mapping[str, Record],
    edited: Mapping[str, TermState],
    release: Mapping[str, Record],
    *,
    is_new_version: bool,
) -> MergedRelease:
    """Lay a release under the local edits. `edited` has the last release's state of each.

    A new version that agrees with a local edit has adopted it. Any other file may be the site's
    own export, so the edit stays local, and outlasts the next release.
    """
    result = MergedRelease()
    heirs = {alt_id: code for code, term in release.items() for alt_id in term.alt_ids}
    for code, ours in current.items():
        base = Record(code, **edited[code]) if code in edited else ours
        theirs = release.get(code)
        if theirs is None and edited.get(code) == {}:
            result.terms[code], result.baselines[code] = ours, {}
            continue
        if theirs is None:
            heir = [heirs[code]] if code in heirs else base.replaced_by
            theirs = replace(base, replaced_by=heir) if base.obsolete else retired(base, heir)
        result.terms[code], fields = merge(base, ours, theirs)
        result.baselines[code] = theirs.state()
        if code in edited and not is_new_version:
            result.baselines[code] = _without_local_edits(theirs, ours, edited[code])
        merged = result.terms[code]
        # One side retired the term and the other gave it links, which a retired term cannot have.
        was_so_released = theirs.obsolete and theirs.links
        is_half_retired = merged.obsolete and merged.links and not was_so_released
        if code in edited and is_half_retired:
            result.terms[code] = retired(merged, merged.replaced_by)
            fields += ["obsolete"] if ours.obsolete else []
        result.clashes += [Clash(code, name, getattr(theirs, name)) for name in fields]
        if code in edited and result.terms[code].obsolete and not ours.obsolete:
            result.clashes.append(Clash(code, "dropped"))
    for code in (code for code in release if code not in current):
        result.terms[code], result.baselines[code] = release[code], release[code].state()
    _keep_merge_targets_live(result, current, edited)
    _follow_retired_terms(result, current, edited)
    _keep_local_side_of_cycles(result, current)
    _note_namesakes(result, current, edited)
    return result


def _without_local_edits(theirs: Record, ours: Record, released: TermState) -> TermState:
    """Take the site's own edits out of a file's term. A term that was added here has no state."""
    if not released:
        return {}
    return merge(base=ours, ours=theirs, theirs=Record(ours.code, **released))[0].state()


def _note_namesakes(
    result: MergedRelease, current: Mapping[str, Record], edited: Mapping[str, TermState]
) -> None:
    """Find the labels that were given here, and that the release now gives to another term."""
    live = {code: term for code, term in result.terms.items() if not term.obsolete}
    labels = {code: live[code].label for code in edited.keys() & live.keys()}
    ours = {name_key(own): code for code, own in labels.items() if own != edited[code].get("label")}
    for code, term in live.items() if ours else ():
        is_new = code not in current or current[code].obsolete or current[code].label != term.label
        if is_new and ours.get(name_key(term.label), code) != code:
            result.clashes.append(Clash(ours[name_key(term.label)], "namesake", [code]))


def _keep_merge_targets_live(
    result: MergedRelease, current: Mapping[str, Record], edited: Mapping[str, TermState]
) -> None:
    """Curators merged A into B and the release merges B into A: one of them must live."""
    for code in edited:
        for target in current[code].replaced_by:
            was_live = target in current and not current[target].obsolete
            if was_live and result.terms[target].replaced_by == [code]:
                result.terms[target] = current[target]
                result.clashes.append(Clash(target, "replaced_by", [code]))


def _follow_retired_terms(
    result: MergedRelease, current: Mapping[str, Record], edited: Mapping[str, TermState]
) -> None:
    """Mend the links that one side made to a term that the other side retired."""
    terms = result.terms
    gone = {code: successor(code, terms.get) for code, term in terms.items() if term.obsolete}

    def live_parents_of(old: str) -> list[str]:
        here = current[old].parents if old in current else []
        return [up for up in here or result.baselines[old].get("parents", []) if up not in gone]

    for code, term in terms.items():
        lost = {old for old in term.links if old in gone and (code in edited or old in edited)}
        if lost and not term.obsolete:
            targets = {old: [heir] if (heir := gone[old]) else [] for old in lost}
            parents = {old: targets[old] or live_parents_of(old) for old in lost}
            terms[code] = repointed(term, parents, targets)
            if term.parents and not terms[code].parents:
                result.clashes.append(Clash(code, "orphaned"))


def _keep_local_side_of_cycles(result: MergedRelease, current: Mapping[str, Record]) -> None:
    """The current terms form no cycle, so each cycle has a new edge. That one is left out."""
    terms = result.terms

    def steps_up(level: list[str]) -> list[tuple[str, str]]:
        return [(code, up) for code in level for up in terms[code].parents if up in terms]

    while closing := parents_first({code: term.parents for code, term in terms.items()})[1]:
        child, parent = closing[0]
        path = shortest_path([parent], child.__eq__, steps_up)
        links = zip(path, [*path[1:], parent], strict=True)
        lower, upper = next(
            (a, b) for a, b in links if a not in current or b not in current[a].parents
        )
        terms[lower] = repointed(terms[lower], {upper: []}, {})
        result.clashes.append(Clash(lower, "cycle", [upper]))
