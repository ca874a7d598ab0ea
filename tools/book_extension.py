"""Sphinx extension: static sliders, and launch buttons only when they lead somewhere."""

import os
from typing import Any


def configure_buttons(app: Any, config: Any) -> None:
    options = config.html_theme_options
    url = os.environ.get("BOOK_REPOSITORY_URL") or options.get("repository_url")
    options["repository_url"] = url or ""
    options["use_repository_button"] = bool(url)
    options["launch_buttons"] = (
        {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
        if url
        else {}
    )


def setup(app: Any) -> dict[str, bool]:
    # The kernels that run the chapters inherit this; bmpmlib.book.slider reads it.
    os.environ["BMPM_STATIC_PAGE"] = "1"
    app.connect("config-inited", configure_buttons, priority=100)
    return {"parallel_read_safe": True}
