import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

USE = """
import sys
from pathlib import Path
import bmpmlib
assert Path.cwd() in Path(bmpmlib.__file__).resolve().parents
for name in bmpmlib.datasets.NAMES:
    X, y = bmpmlib.datasets.load(name)
assert bmpmlib.BMPM().fit(X, y).alpha_ > 0.5
assert Path.cwd() in Path(sys.modules["bmpmlib.data"].__file__).resolve().parents
assert not {"matplotlib", "ipywidgets", "IPython", "imblearn", "sphinx"} & set(sys.modules)
"""


def test_wheel_holds_the_data_and_imports_none_of_the_books_tools(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in "bmpmlib", "data":
        shutil.copytree(ROOT / folder, source / folder)
    for file in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('.')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    shutil.unpack_archive(next(source.glob("*.whl")), installed, "zip")

    result = subprocess.run([sys.executable, "-c", USE], cwd=installed)
    assert result.returncode == 0
    assert (installed / "bmpmlib/data/README.md").exists()
