#!/usr/bin/python3 -B
"""Whatever a client of proto_v1/, the frozen copy, relies on must still hold in proto/."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from google.protobuf import descriptor_pb2

FROZEN = Path("tests/compat/proto_v1/control.proto")
CURRENT = Path("proto/tenon/v1/control.proto")


def compiled(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "it.proto").write_text(source)
        subprocess.run(["protoc", "-I.", "-oit.pb", "it.proto"], cwd=folder, check=True)
        descriptors = Path(folder, "it.pb").read_bytes()
    return descriptor_pb2.FileDescriptorSet.FromString(descriptors).file[0]


def type_promises(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            yield f"{scope}.{enum.name}.{value.name} = {value.number}"
    for message in messages:
        name = f"{scope}.{message.name}"
        yield f"message {name}"
        for field in message.field:
            in_oneof = field.HasField("oneof_index")
            yield (
                f"{name}.{field.name} = {field.number}, JSON name {field.json_name}, "
                f"{field.Label.Name(field.label)} {field.type_name or field.Type.Name(field.type)}"
                + (f", in {message.oneof_decl[field.oneof_index].name}" if in_oneof else "")
            )
        yield from type_promises(name, message.nested_type, message.enum_type)


def promises(source):
    file = compiled(source)
    for option, value in file.options.ListFields():
        yield f"option {option.name} = {value}"
    for service in file.service:
        for rpc in service.method:
            yield (
                f"rpc {file.package}.{service.name}.{rpc.name}"
                f"({'stream ' * rpc.client_streaming}{rpc.input_type}) "
                f"returns ({'stream ' * rpc.server_streaming}{rpc.output_type})"
            )
    yield from type_promises(file.package, file.message_type, file.enum_type)


def broken_promises(source):
    return sorted(set(promises(FROZEN.read_text())) - set(promises(source)))


def changed(old, new):
    source = FROZEN.read_text()
    assert old in source
    return source.replace(old, new, 1)


class ProtoFreezeTest(unittest.TestCase):
    def test_nothing_is_removed_renamed_or_renumbered(self):
        self.assertEqual(broken_promises(CURRENT.read_text()), [])

    def test_additions_are_allowed(self):
        field = "string directory = 1;"
        self.assertEqual(broken_promises(changed(field, field + " bool more = 99;")), [])

    def test_each_sort_of_break_is_found(self):
        field = "string directory = 1;"
        for old, new, named in [
            (field, "", "BackupRequest.directory"),
            (field, "string directory = 99;", "BackupRequest.directory"),
            (field, "string folder = 1;", "BackupRequest.directory"),
            (field, "bytes directory = 1;", "BackupRequest.directory"),
            (field, "repeated " + field, "BackupRequest.directory"),
            (field, "oneof place { " + field + " }", "BackupRequest.directory"),
            ("ENCODING_TEXT = ", "ENCODING_TEXT = 9", "ENCODING_TEXT"),
            ("rpc Backup(", "rpc Backup(stream ", "Control.Backup"),
            ('java_package = "', 'java_package = "other.', "java_package"),
        ]:
            with self.subTest(new):
                (broken,) = broken_promises(changed(old, new))
                self.assertIn(named, broken)


if __name__ == "__main__":
    unittest.main()
