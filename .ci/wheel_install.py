"""Build the wheel, check what it holds and declares, and install it in SCRATCH/venv.

Its dependencies are linked from the running environment, which is far quicker than fetching them again.
Only those that the wheel's metadata asks for are taken, and pip confirms that they satisfy it.
"""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata, util
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["importlinter"]["root_packages"]
RUN_BY_MKDOCS = "agentx_core/team/site/hooks.py"


def needed(requires: list[str] | None, extra: str = "") -> list[Requirement]:
    listed = map(Requirement, requires or [])
    return [one for one in listed if not one.marker or one.marker.evaluate({"extra": extra})]


def missing_files(wheel: zipfile.ZipFile) -> list[str]:
    files = (path for package in PACKAGES for path in (ROOT / package).rglob("*") if path.is_file())
    names = {path.relative_to(ROOT).as_posix() for path in files if path.name != ".DS_Store"}
    lacking = (name for name in names - set(wheel.namelist()) if "__pycache__" not in name)
    return [f"The wheel lacks {name}." for name in sorted(lacking)]


def undeclared_imports(wheel: zipfile.ZipFile, declared: list[Requirement]) -> list[str]:
    """Imports inside functions count too, since no single run reaches them all."""
    owners = metadata.packages_distributions()
    names = {canonicalize_name(one.name) for one in declared}
    # These are released in step with the package that is declared.
    names |= {"pydantic-core", "mcp-types", "protobuf"}
    faults = set()
    for file in (name for name in wheel.namelist() if name.endswith(".py") and name != RUN_BY_MKDOCS):
        for node in ast.walk(ast.parse(wheel.read(file))):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules = [node.module]
            for top in {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, *PACKAGES}:
                if names.isdisjoint(map(canonicalize_name, owners.get(top, []))):
                    faults.add(f"{file} imports {top}, which pyproject.toml does not list as a dependency.")
    return sorted(faults)


def link_dependencies(requirements: list[Requirement], site: Path) -> None:
    seen = set()
    while requirements:
        one = requirements.pop()
        for extra in {"", *one.extras}:
            if (key := (canonicalize_name(one.name), extra)) not in seen:
                seen.add(key)
                requirements += needed(metadata.requires(one.name), extra)
    for name in {name for name, _ in seen}:
        distribution = metadata.distribution(name)
        files = {str(file) for file in distribution.files or [] if file.parts[0] != ".."}
        for file in files | {util.cache_from_source(file) for file in files if file.endswith(".py")}:
            source, target = Path(str(distribution.locate_file(file))), site / file
            if source.is_file() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                try:
                    os.link(source, target)
                except OSError:
                    shutil.copy2(source, target)


def main(scratch: Path) -> None:
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT], check=True)
    (path,) = scratch.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        (info,) = (item for item in zipfile.Path(wheel).iterdir() if item.name.endswith(".dist-info"))
        requires = metadata.PathDistribution(info).requires
        if faults := missing_files(wheel) + undeclared_imports(wheel, needed(requires, "documents")):
            sys.exit("\n".join(faults))
    target = scratch / "venv"
    venv.create(target, symlinks=True)
    link_dependencies(needed(requires), Path(sysconfig.get_path("purelib", "venv", {"base": str(target)})))
    subprocess.run([*pip, "--python", target / "bin/python", "install", "--no-index", path], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
