from typing import Any

from django.core.management import CommandParser

from apps.accounts import services
from apps.accounts.models import Role
from apps.accounts.selectors import member_named
from apps.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Add a member, or give one a token or a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a member and print their first password")
        roles = add.add_mutually_exclusive_group()
        roles.add_argument("--admin", dest="role", action="store_const", const=Role.ADMIN)
        roles.add_argument("--editor", dest="role", action="store_const", const=Role.EDITOR)
        token = actions.add_parser("token", help="print a new API token")
        token.add_argument("--read-only", action="store_true")
        password = actions.add_parser("password", help="print a new random password")
        for action in (add, token, password):
            action.add_argument("name")

    def handle(self, *args: Any, action: str, name: str, **options: Any) -> str:
        if action == "token":
            _token, secret = services.issue_token(
                member=member_named(name), name="Command line", read_only=options["read_only"]
            )
            return secret
        if action == "add":
            services.add_member(name=name, role=options["role"] or Role.MEMBER)
        password = services.reset_password(member=member_named(name))
        return f"{name} can sign in with the password {password}"
