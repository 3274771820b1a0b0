#!/usr/bin/python3 -B
"""Runs the examples in the manual, each page on a new server, and checks its generated pages.

What a fenced block's first line says decides what happens to it:

    sql           runs in the shell, and must succeed
    sql skip      nothing
    sh run        runs in bash, where the block before it left off, and must succeed
    X file=NAME   is written to that file
    text output   must be what the block before it printed
"""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from abi_reference import header_section
from scratch_daemon import installation, scratch_folder, server
from update_manual import generated_pages

PAGES = [Path("README.md"), *Path("docs").glob("*.md"), *Path("plugins").glob("examples/*/*.md")]


def blocks(text):
    for found in re.finditer(r"^```(.*)\n((?s:.*?))^```$", text, re.M):
        yield text.count("\n", 0, found.start()) + 1, found[1].split(), found[2]


def is_run(words):
    return words in (["sql"], ["sh", "run"])


def trimmed(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def run_page(text, variables):
    """Returns the first fault, or None."""
    with scratch_folder() as home:
        (home / "work").mkdir()
        place = home / "place"
        place.write_text(str(home / "work"))
        printed = None
        for line, words, body in blocks(text):
            folder = Path(place.read_text().strip())
            if is_run(words):
                script = ["bash", "-euo", "pipefail", "-c", f"{body}\npwd > '{place}'"]
                command, given = (["tenon"], body) if words == ["sql"] else (script, "")
                done = subprocess.run(
                    command, input=given, cwd=folder, env=variables, text=True, capture_output=True
                )
                if done.returncode != 0:
                    return f"line {line} failed:\n{done.stdout}{done.stderr}"
                printed = done.stdout
            elif words == ["text", "output"]:
                if printed is None or trimmed(printed) != trimmed(body):
                    return f"line {line} is not what was printed:\n{printed}"
            elif len(words) == 2 and words[1].startswith("file="):
                (folder / words[1].removeprefix("file=")).write_text(body)
            elif len(words) > 1 and words[1:] != ["skip"]:
                return f"line {line} has an unknown mark"
    return None


class ManualTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = cls.enterClassContext(installation())

    def fault_of(self, text):
        plugin_dir = self.prefix / "lib/tenon"
        bundled = set(plugin_dir.iterdir())
        with server(self.prefix) as environment:
            # After the start, so that a page has to load those that it uses.
            for example in Path("plugins/examples").glob("*/*.so"):
                shutil.copy(example, plugin_dir)
            fault = run_page(text, {**environment, "CPPFLAGS": "-O0 -g0 -Werror"})
        for added in set(plugin_dir.iterdir()) - bundled:
            added.unlink()
        return fault

    def test_examples_work(self):
        pages = [p for p in PAGES if any(is_run(words) for _, words, _ in blocks(p.read_text()))]
        self.assertIn(Path("docs/plugin-tutorial.md"), pages)
        for page in sorted(pages):
            with self.subTest(str(page)):
                if fault := self.fault_of(page.read_text()):
                    self.fail(f"{page}: {fault}")

    def test_a_wrong_example_is_noticed(self):
        self.assertIn("line 1 failed", self.fault_of("```sql\nSELECT 1 / 0;\n```"))
        self.assertIn("line 1 failed", self.fault_of("```sh run\nfalse\ntrue\n```"))
        wrong_output = "```sh run\necho a\n```\n```text output\nb\n```"
        self.assertIn("line 4 is not", self.fault_of(wrong_output))

    def test_generated_pages_are_current(self):
        for path, text in generated_pages(self.prefix).items():
            if Path(path).read_text() != text:
                self.fail(f"{path} is out of date: bazel run //tools/manual:update")

    def test_a_function_without_its_notes_is_refused(self):
        header = "typedef struct api {\n  /* Thread: any. */\n  void (*run)(void);\n} api;\n"
        with self.assertRaisesRegex(ValueError, "`api.run` has no note 'Ownership'"):
            header_section("api.h", header, needs_notes=True)

    def test_the_readme_lists_every_page(self):
        readme = Path("README.md").read_text()
        self.assertEqual([p for p in Path("docs").glob("*.md") if f"({p})" not in readme], [])

    def test_links_between_pages_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\(([\w./-]+\.md)[#)]", page.read_text()):
                if page.parent != Path("docs") and not link.startswith("docs/"):
                    continue
                if not link.startswith("../"):
                    self.assertTrue((page.parent / link).exists(), f"{page} links to {link}")


if __name__ == "__main__":
    unittest.main()
