"""What the commands that start an edit share."""

from apps.core.commands import with_progress
from apps.curation.models import Edit
from apps.curation.services.edits import finishing


def finished(edit: Edit) -> str:
    """Finish an edit in this process, since no worker may be running, and say how it went."""
    waiting = edit.batches.filter(is_applied=edit.is_undone).count()
    for _batch in with_progress(finishing(edit.pk), edit.summary, waiting):
        pass
    edit.refresh_from_db()
    if edit.is_undone:
        return "\n".join([f"Undone: {edit}", *edit.outcome])
    return "\n".join([str(edit), *edit.outcome, f"To take it back: tagsite undo {edit.pk}"])
