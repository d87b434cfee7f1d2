"""The checkout as something that pip can install."""

import subprocess
import sys
from pathlib import Path

from tests.harness.service import ROOT

OFFLINE = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-index", "--no-build-isolation"]


def pip(command: str, *arguments: str | Path) -> None:
    """Run pip with no index, and with the build tools of this environment."""
    subprocess.run([sys.executable, "-m", "pip", command, *OFFLINE, *arguments], check=True)


def wheel(folder: Path, project: Path = ROOT) -> Path:
    """A project's wheel, built into this folder."""
    pip("wheel", "--wheel-dir", folder, project)
    return next(folder.glob("*.whl"))


def git_url(folder: Path) -> str:
    """A repository of the files as they are now, committed or not."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "--quiet", "--bare", folder], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--message=All"]):
        subprocess.run([*git, f"--git-dir={folder}", f"--work-tree={ROOT}", *command], cwd=ROOT, check=True)
    return f"git+{folder.as_uri()}"
