"""Output that looks the same in Jupyter and on the page: figures, source, progress."""

import base64
import inspect
import io
import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any, TypeVar

import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display

T = TypeVar("T")
DPI = 130


def capture() -> bytes:
    """Close the current figure and return it as lossless WebP, a third of a PNG's size."""
    if not plt.get_fignums():
        raise ValueError("There is no figure to show: draw one with matplotlib first.")
    figure, buffer = plt.gcf(), io.BytesIO()
    quick = {"lossless": True, "method": 1, "quality": 25}
    figure.savefig(buffer, format="webp", dpi=DPI, facecolor="white", pil_kwargs=quick)
    plt.close(figure)
    return buffer.getvalue()


def image_html(picture: bytes, alt: str, attributes: str = "") -> str:
    data = base64.b64encode(picture).decode()
    return f'<img alt="{escape(alt)}" {attributes} src="data:image/webp;base64,{data}">'


def display_figure(body: str, caption: str) -> None:
    caption_html = f"<figcaption>{escape(caption)}</figcaption>"
    html = f'<figure class="book-figure">{body}{caption_html}</figure>'
    display({"text/html": html, "text/plain": f"Figure: {caption}"}, raw=True)


def show(*, caption: str, alt: str) -> None:
    """Show the current figure, with a caption and a description for screen readers."""
    display_figure(image_html(capture(), alt), caption)


def source(*objects: Any) -> None:
    """Show the source of functions, methods or classes, read from the installed library."""
    found = [getattr(item, "fget", item) for item in objects]  # a property's function
    code = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in found)
    names = ", ".join(item.__qualname__ for item in found)
    bundle = {"text/markdown": f"````python\n{code}````", "text/plain": f"Source: {names}"}
    display(bundle, raw=True)


def progress(items: Iterable[T], total: int, label: str = "Progress") -> Iterator[T]:
    """Yield the items under a progress bar. Outside a notebook, just yield them."""

    def bar(done: int) -> dict[str, str]:
        html = f'<progress value="{done}" max="{total}"></progress> {done}/{total}'
        return {"text/html": f"<label>{escape(label)} {html}</label>", "text/plain": label}

    handle = display(bar(0), raw=True, display_id=True) if get_ipython() else None
    for done, item in enumerate(items, start=1):
        if handle:
            handle.update(bar(done), raw=True)
        yield item
