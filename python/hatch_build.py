"""Puts the program into the wheel."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags

ROOT = Path(__file__).resolve().parent.parent


def version() -> str:
    """The program's version as Python writes one: v1.2.0-3-gabc becomes 1.2.0+3.gabc, and a bare commit 0+abc."""
    described = subprocess.run([ROOT / "build.sh", "version"], check=True, stdout=subprocess.PIPE, text=True).stdout
    release = re.match(r"v?(\d+(?:\.\d+)+)", described)
    rest = ".".join(re.findall(r"[A-Za-z0-9]+", described[release.end() if release else 0 :]))
    return (release[1] if release else "0") + (f"+{rest}" if rest else "")


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # `./build.sh dist` has built the program, and gathered its licences, already.
        built = os.environ.get("TUBULAR_STAGE")
        if not built:
            subprocess.run([ROOT / "build.sh"], check=True)
        folder = Path(built) if built else ROOT / "bin"
        for path in [folder / "tubular", *folder.glob("libonnxruntime.*"), *folder.glob("licenses"), ROOT / "LICENSE"]:
            build_data["force_include"][str(path)] = f"pytubular/bin/{path.name}"
        # The program needs the C library of the machine that built it, so the wheel makes no manylinux promise.
        platform = next(name for name in tags.platform_tags() if not name.startswith(("manylinux", "musllinux")))
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
