"""What users install works away from the checkout."""

import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from urllib.request import Request, urlopen

from PIL import Image

CHECKOUT = Path(__file__).parents[1]


def does_the_main_job(command, photos, **options):
    serve = [*command, photos, "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            lines = (
                re.search(r"(http://127\.0\.0\.1:\d+)(?:\S*key=(\w+))?", line)
                for line in server.stdout
            )
            address, key = next(filter(None, lines)).groups()
            signed = {"Authorization": f"Bearer {key}"} if key else {}  # on Windows and macOS

            def get(path):
                with urlopen(Request(address + path, headers=signed), timeout=60) as response:
                    return response.read()

            for _ in range(1200):
                if json.loads(get("/api/status"))["photos"] == 12:
                    break
                time.sleep(0.1)
            assert len(json.loads(get("/api/search?photo=1"))["matches"]) == 11
            page = get("/browse").decode()
            assert get(re.search(r'href="(/static/[^"]+\.css[^"]*)"', page)[1])
            thumbnail = get(re.search(r'<img[^>]* src="([^"]*thumb[^"]*)"', page)[1])
            assert Image.open(io.BytesIO(thumbnail)).size == (320, 240)
        finally:
            server.terminate()


def test_app_py_serves(photos):
    does_the_main_job([sys.executable, CHECKOUT / "app.py"], photos)


def test_the_wheel_carries_all_it_needs(photos, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    away = {"cwd": photos, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assets = "from cbir.assets import ASSETS; print(ASSETS)"
    found = subprocess.check_output([sys.executable, "-c", assets], text=True, **away)
    assert Path(found.strip()) == tmp_path / "site" / "cbir"
    does_the_main_job([sys.executable, "-m", "cbir", "serve"], photos, **away)
