"""Every write to photos. Pages, endpoints, commands and tasks all come through here."""
