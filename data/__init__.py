"""The bundled CSV files, installed as ``bmpmlib.data``. See README.md for their terms."""
