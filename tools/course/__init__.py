"""Make, grade and publish the coursework: ``python -m tools.course --help``."""
