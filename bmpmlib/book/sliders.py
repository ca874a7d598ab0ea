"""One call for a slider that is live in Jupyter and still works on the static page."""

import os
from collections.abc import Callable, Iterable
from html import escape
from numbers import Real
from typing import Any

import ipywidgets
from IPython.display import display

from bmpmlib.book.page import capture, display_figure, image_html

# Every frame is already in the page; moving the slider only changes which one is hidden.
ON_INPUT = """
const figure = this.closest('figure');
figure.querySelectorAll('img').forEach((frame, i) => frame.hidden = i != this.value);
const text = figure.querySelectorAll('img')[this.value].dataset.value;
figure.querySelector('output').textContent = text;
this.setAttribute('aria-valuetext', text);
"""


def slider(
    draw: Callable[[Any], object],
    values: Iterable[Any],
    *,
    label: str,
    caption: str,
    alt: str,
    start: Any = None,
) -> None:
    """Show the figure that ``draw(value)`` makes, with a slider over ``values``.

    ``start`` is the value shown first; by default, the middle one.
    """
    values = list(values)
    texts = [f"{value:g}" if isinstance(value, Real) else str(value) for value in values]
    first = len(values) // 2 if start is None else values.index(start)

    def frame(index: int) -> bytes:
        draw(values[index])
        return capture()

    def image(index: int, hidden: bool = False) -> str:
        attributes = f'data-value="{escape(texts[index])}"' + " hidden" * hidden
        return image_html(frame(index), f"{alt} ({label} = {texts[index]})", attributes)

    if os.environ.get("BMPM_STATIC_PAGE"):
        control = (
            f'<label class="book-slider">{escape(label)} <input type="range" min="0" '
            f'max="{len(values) - 1}" value="{first}" autocomplete="off" '
            f'aria-valuetext="{escape(texts[first])}" oninput="{escape(ON_INPUT)}">'
            f"<output>{escape(texts[first])}</output></label>"
        )
        frames = "".join(image(index, index != first) for index in range(len(values)))
        display_figure(control + frames, caption)
        return

    # The first frame is drawn here, not in the callback, which would swallow its errors.
    picture = ipywidgets.HTML(image(first))
    widget = ipywidgets.SelectionSlider(
        options=list(zip(texts, range(len(values)), strict=True)),
        value=first,
        description=label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "30em"},
    )
    widget.observe(lambda change: setattr(picture, "value", image(change.new)), "value")
    box = ipywidgets.VBox([widget, picture, ipywidgets.HTML(escape(caption))])
    display(box._repr_mimebundle_() | {"text/plain": f"Slider: {caption}"}, raw=True)
