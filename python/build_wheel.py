"""The build backend. It needs only Go, which compiles the binary that the wheel holds. GOOS and GOARCH choose the platform."""

import base64
import hashlib
import os
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).parent

# The binary is static, so it runs with any C library.
PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def go(*args: str) -> str:
    if shutil.which("go") is None:
        raise SystemExit("Building dppfit from its source needs Go on the PATH. A wheel does not.")
    return subprocess.check_output(["go", *args], cwd=HERE.parent, env=os.environ | {"CGO_ENABLED": "0"}, text=True)


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Builds the wheel, and returns its name."""
    project = tomllib.loads((HERE / "pyproject.toml").read_text())["project"]
    system, architecture = go("env", "GOOS", "GOARCH").split()
    platforms, stem = PLATFORMS[system, architecture], f"{project['name']}-{project['version']}"
    binary = "dppfit/bin/dppfit" + (".exe" if system == "windows" else "")

    files = {f"dppfit/{path.name}": path.read_bytes() for path in sorted((HERE / "dppfit").iterdir()) if path.is_file()}
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "dppfit")
        go("build", "-ldflags=-s -w", "-o", str(built), "./cmd/fit")
        files[binary] = built.read_bytes()
    descriptions = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {project['name']}",
            f"Version: {project['version']}",
            f"Summary: {project['description']}",
            f"Requires-Python: {project['requires-python']}",
            *(f"Requires-Dist: {package}" for package in project["dependencies"]),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: dppfit",
            "Root-Is-Purelib: false",
            *(f"Tag: py3-none-{platform}" for platform in platforms.split(".")),
        ],
        "entry_points.txt": ["[console_scripts]", *(f"{name} = {call}" for name, call in project["scripts"].items())],
    }
    files |= {f"{stem}.dist-info/{name}": "\n".join([*lines, ""]).encode() for name, lines in descriptions.items()}
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()

    wheel = Path(wheel_directory, f"{stem}-py3-none-{platforms}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name == binary else 0o100644) << 16  # Unix permissions
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel.name
