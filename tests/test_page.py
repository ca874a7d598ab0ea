import matplotlib.pyplot as plt
import pytest

from bmpmlib.book import page, show, slider, sliders, source

plt.switch_backend("agg")


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    for module in page, sliders:
        monkeypatch.setattr(module, "display", lambda bundle, raw: bundles.append(bundle))
    return bundles


def draw(value):
    plt.subplots(figsize=(1, 1))[1].plot([0, value])


def test_text_stays_text(shown, monkeypatch):
    monkeypatch.setenv("BMPM_STATIC_PAGE", "1")
    text = '"><b>β < 1'
    draw(1)
    show(caption=text, alt=text)
    slider(lambda _: draw(1), [text, "b"], label=text, caption=text, alt=text)
    assert len(shown) == 2
    assert not any("<b>" in bundle["text/html"] for bundle in shown)


def test_live_slider_draws_only_the_frames_asked_for(shown, monkeypatch):
    boxes, drawn, box = [], [], sliders.ipywidgets.VBox
    monkeypatch.setattr(sliders.ipywidgets, "VBox", lambda c: boxes.append(c) or box(c))
    slider(lambda v: drawn.append(v) or draw(v), [1, 2, 3], label="v", caption="", alt="")
    control, picture, _ = boxes[0]
    control.label = "3"
    assert drawn == [2, 3]
    assert "v = 3" in picture.value


def test_source_is_the_librarys_own(shown):
    source(page.capture)
    assert "def capture()" in shown[0]["text/markdown"]
