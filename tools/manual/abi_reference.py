"""Makes the plugin reference from the C headers, which clang-format has laid out."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOTES = ("Thread", "Ownership", "Errors", "Since")
FIRST_HEADERS = ("abi.h", "values.h", "session.h", "functions.h", "types.h")
START = """# Plugin reference

This page is made from the C headers by `bazel run //tools/manual:update`. Start with
[the tutorial](plugin-tutorial.md); [plugins.md](plugins.md) has the C++ wrapper. A struct is shown
with its data before its functions, so set its fields by name.
"""


@dataclass(frozen=True)
class Declaration:
    comment: str  # The one before it, without its marks.
    code: str  # Empty for a comment that stands alone.


def uncomment(lines: list[str]) -> str:
    text = "\n".join(re.sub(r"^\s*(/\*|\*(?!/)) ?", "", line) for line in lines)
    return text.removesuffix("*/").rstrip()


def is_complete(code: str) -> bool:
    bare = re.sub(r"/\*.*?\*/", "", code, flags=re.S).strip()
    if "/*" in bare or bare.count("{") != bare.count("}"):
        return False
    return not bare.endswith("\\") if bare.startswith("#") else bare.endswith((";", "}"))


def declarations(text: str) -> Iterator[Declaration]:
    """Splits a header, or the inside of a struct."""
    lines = iter(text.splitlines())
    comment = ""
    for line in lines:
        taken = [line]
        if not line.strip():
            if comment:
                yield Declaration(comment, "")
            comment = ""
        elif line.lstrip().startswith("/*"):
            while "*/" not in taken[-1]:
                taken.append(next(lines))
            comment = uncomment(taken)
        else:
            while not is_complete("\n".join(taken)):
                taken.append(next(lines))
            yield Declaration(comment, textwrap.dedent("\n".join(taken)))
            comment = ""


def escaped(text: str) -> str:
    """Keeps Markdown from reading what is outside `code` as emphasis or as a tag."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*<]|_\b)", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def prose(comment: str) -> list[str]:
    """A comment as Markdown blocks: paragraphs, lists, indented samples and the four notes."""
    blocks: list[tuple[str, list[str]]] = [("", [])]
    for line in comment.splitlines():
        kind = blocks[-1][0]
        note = re.match(rf"({'|'.join(NOTES)}): (.*)", line)
        if not line:
            blocks.append(("", []))
        elif note or line.startswith("  - "):
            if kind != "list":
                blocks.append(("list", []))
            blocks[-1][1].append(f"- {note[1]}: {note[2]}" if note else line.strip())
        elif kind == "list":
            blocks[-1][1][-1] += " " + line.strip()
        else:
            wanted = "sample" if line.startswith("    ") else "text"
            if kind != wanted:
                blocks.append((wanted, []))
            blocks[-1][1].append(line)
    texts = ((kind, "\n".join(lines)) for kind, lines in blocks if lines)
    return [fenced(text, "text") if kind == "sample" else escaped(text) for kind, text in texts]


def fenced(code: str, language: str = "c") -> str:
    return f"```{language}\n{textwrap.dedent(code)}\n```"


def function_name(code: str) -> str | None:
    code = re.sub(r"__attribute__\(\(.*?\)\)\)|/\*.*?\*/", "", code, flags=re.S)
    found = re.match(r"[\w\s*]*?(?:\(\*(\w+)\)|(\w+))\(", code)
    return (found[1] or found[2]) if found else None


def function_section(heading: str, function: Declaration, needs_notes: bool) -> list[str]:
    for note in NOTES if needs_notes else ():
        if f"\n{note}: " not in "\n" + function.comment:
            raise ValueError(f"{heading.strip('# ')} has no note {note!r}")
    signature = re.sub(r" \{\n.*", ";", function.code, flags=re.S)
    return [heading, fenced(signature), *prose(function.comment)]


def struct_section(name: str, comment: str, body: str, needs_notes: bool) -> list[str]:
    fields: list[str] = []
    functions: list[str] = []
    for member in declarations(body):
        if called := function_name(member.code):
            functions += function_section(f"#### `{name}.{called}`", member, needs_notes)
        elif not member.code:
            functions += prose(member.comment)
        else:
            if member.comment:
                fields.append("/* " + member.comment.replace("\n", "\n * ") + " */")
            fields.append(member.code)
    return [f"### `{name}`", *prose(comment), fenced("\n".join(fields)), *functions]


def header_section(title: str, text: str, needs_notes: bool) -> list[str]:
    text = re.sub(r"#ifdef __cplusplus\n.*?#endif\n", "", text, flags=re.S)
    text = re.sub(r"^#(ifndef .*|define \w+_H_|include .*|endif.*)$", "", text, flags=re.M)
    blocks = [f"## {title}"]
    for item in declarations(text):
        struct = re.fullmatch(r"typedef (?:struct|union) (\w+) \{\n(.*)\n\} \w+;", item.code, re.S)
        if not item.code:
            blocks += [] if item.comment.startswith("----") else prose(item.comment)
        elif struct:
            blocks += struct_section(struct[1], item.comment, struct[2], needs_notes)
        elif name := function_name(item.code):
            is_inline = "static inline" in item.code
            blocks += function_section(f"### `{name}`", item, needs_notes and not is_inline)
        else:
            first_name = re.search(r"\b(TENON|tenon)_\w+", item.code)
            assert first_name is not None, item.code
            more = "..." if item.code.startswith("enum") and item.code.count("=") > 1 else ""
            blocks += [f"### `{first_name[0]}`{more}", *prose(item.comment), fenced(item.code)]
    return blocks


def reference_page(include_dir: Path) -> str:
    """Raises ValueError if a function of the ABI lacks one of its four notes."""
    root = include_dir / "tenon"
    headers = sorted([root / "abi.h", *root.glob("abi/*.h")])
    headers.sort(key=lambda path: (*FIRST_HEADERS, path.name).index(path.name))
    headers += [root / "gin.h", root / "helpers.h"]
    titles = [str(path.relative_to(include_dir)) for path in headers]
    contents = (f"- [{title}](#{re.sub('[/.]', '', title)})" for title in titles)
    blocks = [START + "\n" + "\n".join(contents)]
    for title, path in zip(titles, headers):
        blocks += header_section(title, path.read_text(), needs_notes=path.name != "helpers.h")
    return "\n\n".join(blocks) + "\n"
