#!/usr/bin/python3
"""Keeps the plugin ABI frozen.

check      fails if today's headers break a plugin built against a copy in tests/abi/vN
copy       makes the copy of today's version; never run it for a version that is released
functions  lists the host's functions, as TABLE.FUNCTION
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
INCLUDE_FOLDERS = [ROOT / "core/abi", ROOT / "plugins/gin/include"]
COPIES = ROOT / "tests/abi"
INCLUDES = '#include <stdio.h>\n#include "tenon/abi.h"\n#include "tenon/gin.h"\n'
STRICT_C = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror"]
VERSION = "TENON_ABI_VERSION"

Node = dict[str, Any]


@dataclass
class Field:
    type: str
    offset: int = 0
    size: int = 0


@dataclass
class Record:
    """A struct or a union. The fields of a nameless struct inside it are named `outer.inner`."""

    is_union: bool
    fields: dict[str, Field]
    size: int = 0

    def may_grow(self) -> bool:
        return next(iter(self.fields)) == "size"


@dataclass
class Interface:
    """All that a compiled plugin can depend on."""

    records: dict[str, Record] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)  # Typedefs and functions.
    constants: dict[str, int] = field(default_factory=dict)


def compile_c(folders: list[Path], source: str, *flags: str) -> str:
    command = ["clang", *STRICT_C, *(f"-I{folder}" for folder in folders), *flags, "-xc", "-"]
    return subprocess.run(command, input=source, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def fields_of(record: Node, prefix: str = "") -> Iterator[tuple[str, Field]]:
    nameless = None
    for node in record["inner"]:
        if node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            nameless = node
        elif node["kind"] == "FieldDecl" and nameless is not None:
            yield from fields_of(nameless, f"{prefix}{node['name']}.")
            nameless = None
        elif node["kind"] == "FieldDecl":
            yield prefix + node["name"], Field(node["type"]["qualType"])


def declared_names(folders: list[Path]) -> Interface:
    interface = Interface()
    tree = json.loads(compile_c(folders, INCLUDES, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    for node in tree["inner"]:
        name = node.get("name", "")
        if node["kind"] == "EnumDecl":
            names = (constant.get("name", "") for constant in node["inner"])
            interface.constants.update((each, 0) for each in names if each.startswith("TENON_"))
        elif not name.startswith("tenon_"):
            continue
        elif node["kind"] != "RecordDecl":
            interface.declarations[name] = node["type"]["qualType"]
        elif node.get("completeDefinition"):
            interface.records[name] = Record(node["tagUsed"] == "union", dict(fields_of(node)))
    for line in compile_c(folders, INCLUDES, "-E", "-dM").splitlines():
        _, name, *body = line.split()
        if name.startswith("TENON_") and "(" in name:
            interface.declarations[name.split("(")[0]] = "a macro"
        elif name.startswith("TENON_") and body:
            interface.constants[name] = 0
    return interface


def read_interface(folders: list[Path]) -> Interface:
    """Takes the names from the compiler, and the numbers from a program that prints them."""
    interface = declared_names(folders)
    expressions = list(interface.constants)
    for name, record in interface.records.items():
        expressions.append(f"sizeof({name})")
        for member in record.fields:
            expressions += [f"offsetof({name}, {member})", f"sizeof((({name}*)0)->{member})"]
    prints = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/numbers"
        compile_c(folders, f"{INCLUDES}int main(void) {{\n{prints}}}\n", "-o", program)
        numbers = map(int, subprocess.check_output([program], text=True).split())
    interface.constants = {name: next(numbers) for name in interface.constants}
    for record in interface.records.values():
        record.size = next(numbers)
        for each in record.fields.values():
            each.offset, each.size = next(numbers), next(numbers)
    return interface


def layout_faults(interface: Interface) -> Iterator[str]:
    """What would keep a struct from growing safely later."""
    for name, record in interface.records.items():
        if not record.is_union and sum(it.size for it in record.fields.values()) != record.size:
            yield f"{name} has padding; name it as a reserved field"
        for member, each in record.fields.items():
            inner = interface.records.get(each.type.split("[")[0].strip())
            if inner is not None and inner.may_grow():
                yield f"{name}.{member} embeds a struct that may grow"


def record_changes(name: str, old: Record, new: Record) -> Iterator[str]:
    if new.size < old.size or (new.size > old.size and not old.may_grow()):
        yield f"{name} had {old.size} bytes and has {new.size}"
    for member, before in old.fields.items():
        after = new.fields.get(member)
        if member.startswith("reserved"):
            continue
        if after is None:
            yield f"{name}.{member} is gone"
        elif after.offset != before.offset:
            yield f"{name}.{member} moved from offset {before.offset} to {after.offset}"
        elif after != before:
            yield f"{name}.{member} was `{before.type}` and is `{after.type}`"


def value_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif new[name] != before and name != VERSION:
            yield f"{name} was `{before}` and is `{new[name]}`"


def all_names(interface: Interface) -> set[str]:
    fields = {f"{name}.{member}" for name, it in interface.records.items() for member in it.fields}
    return {*interface.declarations, *interface.constants, *fields}


def breaks(old: Interface, new: Interface) -> Iterator[str]:
    yield from value_changes(old.constants, new.constants)
    yield from value_changes(old.declarations, new.declarations)
    for name, record in old.records.items():
        if name in new.records:
            yield from record_changes(name, record, new.records[name])
        else:
            yield f"{name} is gone"
    if new.constants[VERSION] < old.constants[VERSION]:
        yield f"{VERSION} went down"
    elif new.constants[VERSION] == old.constants[VERSION]:
        for name in sorted(all_names(new) - all_names(old)):
            yield f"{name} is new, which takes a higher {VERSION}"


def check(folders: list[Path], copies: Path) -> list[str]:
    today = read_interface(folders)
    faults = list(layout_faults(today))
    for version in range(1, today.constants[VERSION] + 1):
        copy = copies / f"v{version}"
        if copy.is_dir():
            faults += (f"since v{version}: {it}" for it in breaks(read_interface([copy]), today))
        elif version == 1 or version < today.constants[VERSION]:
            faults.append(f"{copy} is missing")
    return faults


def take_copy() -> Path:
    copy = COPIES / f"v{read_interface(INCLUDE_FOLDERS).constants[VERSION]}"
    shutil.rmtree(copy, ignore_errors=True)
    for folder in INCLUDE_FOLDERS:
        shutil.copytree(folder / "tenon", copy / "tenon", dirs_exist_ok=True)
    return copy


def host_functions(interface: Interface) -> Iterator[str]:
    for table, pointer in interface.records["tenon_host"].fields.items():
        if pointer.type.endswith("*"):
            slots = interface.records[pointer.type.split()[-2]].fields
            yield from (f"{table}.{name}" for name, slot in slots.items() if "(*)" in slot.type)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["check", "copy", "functions"])
    command = parser.parse_args().command
    if command == "functions":
        print("\n".join(host_functions(declared_names(INCLUDE_FOLDERS))))
        return 0
    if command == "copy":
        print(f"copied the headers to {take_copy()}")
        return 0
    faults = check(INCLUDE_FOLDERS, COPIES)
    print("\n".join(faults) or "today's headers keep every promise of the frozen ones")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
