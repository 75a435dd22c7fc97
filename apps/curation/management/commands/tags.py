from typing import Any

from django.core.management import CommandError, CommandParser

from apps.accounts.models import Member
from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand
from apps.curation import duplicate_tags
from apps.curation.management.reporting import finished
from apps.curation.services import tags
from apps.index.visible import index_for
from apps.photos.models import TagRule
from apps.photos.tags import tag_key
from apps.search.tag_lookup import completions

ACTIONS = {
    "list": ("list the tags, the most used first", []),
    "duplicates": ("list the pairs that probably mean the same", []),
    "rules": ("list the aliases and implications", []),
    "rename": ("rename a tag; the old name stays as an alias", ["name", "target"]),
    "merge": ("replace a tag by another; its name stays as an alias", ["name", "target"]),
    "alias": ("make a name, in use or not, another name for a tag", ["name", "target"]),
    "imply": ("give the target to every photo that has the tag", ["name", "target"]),
    "remove-rule": ("remove an alias or implication", ["name", "target"]),
    "keep-apart": ("stop proposing two tags as duplicates", ["name", "target"]),
}


class Command(SiteCommand):
    help = "Rename and merge tags, and set their aliases and implications."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for name, (description, arguments) in ACTIONS.items():
            action = actions.add_parser(name, help=description)
            action.add_argument("--owner", metavar="NAME", help="act as; default: the first admin")
            for argument in arguments:
                action.add_argument(argument)
            if name in ("rename", "merge", "alias", "imply"):
                action.add_argument("--yes", action="store_true", help="even if a name is private")

    def handle(self, *args: Any, action: str, owner: str | None, **options: Any) -> str:
        admin = owner_for_command(owner)
        if "name" in options:
            confirm = options.get("yes", False)
            return _change(admin, action, options["name"], options["target"], confirm)
        return "\n".join(_listing(admin, action))


def _listing(admin: Member, action: str) -> list[str]:
    if action == "rules":
        return list(map(str, TagRule.objects.seen_by(admin)))
    if action == "duplicates":
        duplicate_tags.find()  # No worker may be running.
        pairs = duplicate_tags.likely_duplicates(admin)[:]
        return [f"{pair.name}\t{pair.into}\t{pair.reason.label}" for pair in pairs]
    index = index_for(admin)
    return [f"{index.tag_counts[tag]}\t{index.names[tag]}" for tag in completions(index, "")]


def _change(admin: Member, action: str, name: str, target: str, confirm: bool) -> str:
    match action:
        case "rename":
            edit = tags.rename_tag(actor=admin, name=name, new_name=target, confirm=confirm)
            return finished(edit)
        case "merge" | "alias":
            edit = tags.merge_tags(actor=admin, names=[name], into=target, confirm=confirm)
            return finished(edit)
        case "imply":
            edit = tags.add_implication(actor=admin, name=name, implied=target, confirm=confirm)
            return finished(edit)
        case "keep-apart":
            tags.keep_apart(name=name, other=target)
            return "They will not be proposed again."
    rules = TagRule.objects.seen_by(admin)
    rule = rules.filter(tag__key=tag_key(name), target__key=tag_key(target)).first()
    if rule is None:
        raise CommandError(f"No rule leads from “{name}” to “{target}”.")
    tags.remove_rule(actor=admin, rule=rule)
    return f"Removed: {rule}."
