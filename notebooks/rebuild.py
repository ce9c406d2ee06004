"""Run the notebooks, and store each with its outputs and still pictures.

python notebooks/rebuild.py [NOTEBOOK ...]
"""

import argparse
import base64
import io
import os
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

HERE = Path(__file__).resolve().parent
NOTEBOOKS = sorted(HERE.glob("*.ipynb")) + sorted(HERE.glob("solutions/*.ipynb"))
KEPT_FORMATS = ("image/png", "text/html", "text/plain")
#: A frame of an animation in HTML. Its base64 runs over several lines.
EMBEDDED_PNG = re.compile(r'(?<="data:image/png;base64,)[^"]+')


def rebuild(path):
    notebook = nbformat.read(path, 4)
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {
            "PYTHONPATH": str(HERE.parent),
            "MPLGAMES_HOME": scratch,
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        client = NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=scratch, env=environment)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [tidied(output) for output in cell.outputs if not is_progress(output)]
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


def is_progress(output):
    """Return whether an output is what a progress bar left behind."""
    if output.output_type == "stream":
        return output.name == "stderr" and "\r" in output.text
    return not any(output.data.values())


def tidied(output):
    if "data" in output:
        output.data = {kind: value for kind, value in output.data.items() if kind in KEPT_FORMATS}
        if "image/png" in output.data:
            output.data["image/png"] = with_a_palette(output.data["image/png"])
            output.data.pop("text/html", None)  # ipympl repeats the picture there
        if "text/html" in output.data:
            html = output.data["text/html"]
            output.data["text/html"] = EMBEDDED_PNG.sub(lambda png: with_a_palette(png[0]), html)
    return output


def with_a_palette(png):
    """Return a base64 PNG in 256 colours, which takes about half the space."""
    with Image.open(io.BytesIO(base64.b64decode(png))) as image:
        paper = Image.new("RGBA", image.size, "white")
        paper.alpha_composite(image.convert("RGBA"))
    small = paper.convert("RGB").quantize(256)
    small.save(file := io.BytesIO(), "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS, metavar="NOTEBOOK")
    for path in parser.parse_args().notebooks:
        rebuild(path)
        print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)
