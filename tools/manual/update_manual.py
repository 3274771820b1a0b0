#!/usr/bin/python3 -B
"""Rewrites the parts of the manual that are made from the code."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

from abi_reference import escaped, reference_page
from scratch_daemon import installation, server

TABLE_HEAD = "| Setting | Default | Range | Set by | Meaning |\n|---|---|---|---|---|\n"
SETTERS = {"user": "anybody", "superuser": "superuser", "postmaster": "`--set`", "internal": "none"}
SETTINGS_QUERY = """
    SELECT name, boot_val, min_val, max_val, unit, enumvals::text[]::text, context, short_desc
    FROM pg_settings ORDER BY lower(name)"""


def setting_row(setting: dict[str, str | None]) -> str:
    choices = (setting["enumvals"] or "").strip("{}").replace('"', "").replace(",", ", ")
    if setting["min_val"] is not None:
        unit = (setting["unit"] or "").replace("8kB", "pages of 8 kB")
        is_unbounded = float(setting["max_val"] or "inf") > 1e300
        upper = "or more" if is_unbounded else f"to {setting['max_val']}"
        choices = f"{setting['min_val']} {upper} {unit}".strip()
    default = f"`{setting['boot_val']}`" if setting["boot_val"] else ""
    meaning = escaped(setting["short_desc"] or "")
    cells = [f"`{setting['name']}`", default, choices, SETTERS[setting["context"] or ""], meaning]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def settings_page(prefix: Path, old_page: str) -> str:
    """The page with its last part, the table, made anew."""
    with server(prefix) as environment:
        command = ["tenon", "--format=json", "-c", SETTINGS_QUERY]
        lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    rows = "".join(setting_row(json.loads(line)) for line in lines)
    return old_page.partition(TABLE_HEAD)[0] + TABLE_HEAD + rows


def generated_pages(prefix: Path) -> dict[str, str]:
    """Each page's path, and what it should hold."""
    return {
        "docs/plugin-reference.md": reference_page(prefix / "include"),
        "docs/settings.md": settings_page(prefix, Path("docs/settings.md").read_text()),
    }


def main() -> None:
    with installation() as prefix:
        for path, text in generated_pages(prefix).items():
            Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], path).write_text(text)


if __name__ == "__main__":
    main()
