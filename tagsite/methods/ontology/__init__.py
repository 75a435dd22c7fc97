"""Similar cases over a hierarchy of terms, after Wang, Zhang and Song."""
