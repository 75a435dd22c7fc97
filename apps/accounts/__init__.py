"""Members, roles, sign-in and API tokens."""
