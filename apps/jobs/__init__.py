"""Background work. Job rows are the truth about it; the broker only wakes workers."""
