#!/usr/bin/python3
"""Today's headers keep to the frozen ones, and the check sees each way of breaking them."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, "tools")
import abi_freeze  # noqa: E402

FROZEN = abi_freeze.COPIES / "v1"
NEXT_VERSION = ("abi.h", "TENON_ABI_VERSION 1", "TENON_ABI_VERSION 2")
CLOSE_SLOT = "  void (*close)(tenon_call* call);\n"
SESSION_SLOT = "  tenon_session* (*session)(tenon_call* call);\n"


class Today(unittest.TestCase):
    def test_headers_keep_to_every_frozen_copy(self):
        self.assertEqual(abi_freeze.check(abi_freeze.INCLUDE_FOLDERS, abi_freeze.COPIES), [])

    def test_headers_are_clean_c11_for_gcc_too(self):
        folders = [f"-I{folder}" for folder in abi_freeze.INCLUDE_FOLDERS]
        subprocess.run(["gcc", *abi_freeze.STRICT_C, *folders, "-fsyntax-only", "-xc", "-"],
                       input=abi_freeze.INCLUDES, text=True, check=True)


class EditedCopy(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.frozen = abi_freeze.read_interface([FROZEN])

    def faults_after(self, *edits):
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(FROZEN / "tenon", f"{scratch}/tenon", copy_function=shutil.copyfile)
            for name, old, new in edits:
                header = Path(scratch, "tenon", name)
                text = header.read_text()
                self.assertEqual(text.count(old), 1, old)
                header.write_text(text.replace(old, new))
            edited = abi_freeze.read_interface([Path(scratch)])
        return [*abi_freeze.layout_faults(edited), *abi_freeze.breaks(self.frozen, edited)]

    def assert_fault(self, fault, *edits):
        self.assertRegex("\n".join(self.faults_after(NEXT_VERSION, *edits)), fault)

    def test_moved_slot(self):
        self.assert_fault("tenon_function_api.close moved", ("abi/functions.h", CLOSE_SLOT, ""),
                          ("abi/functions.h", SESSION_SLOT, CLOSE_SLOT + SESSION_SLOT))

    def test_removed_slot(self):
        self.assert_fault("tenon_function_api.close is gone", ("abi/functions.h", CLOSE_SLOT, ""))

    def test_moved_offset(self):
        self.assert_fault("tenon_vector.nulls moved from offset 8 to 0", (
            "abi/values.h", "  void* values;\n  uint8_t* nulls;", "uint8_t* nulls; void* values;"))

    def test_moved_offset_in_a_union(self):
        self.assert_fault("tenon_bytes.large.data moved",
                          ("abi/values.h", "char prefix[4];", "char prefix[12];"))

    def test_changed_signature(self):
        self.assert_fault("tenon_session_api.sleep was", (
            "abi/session.h", "int64_t microseconds", "int32_t microseconds"))

    def test_changed_signature_of_a_callback_type(self):
        self.assert_fault("tenon_timer_callback was", (
            "abi/runtime.h", "tenon_status (*tenon_timer_call", "void (*tenon_timer_call"))

    def test_changed_typedef(self):
        self.assert_fault("tenon_oid was", ("abi/values.h", "uint32_t tenon_oid", "int tenon_oid"))

    def test_changed_enum_constant(self):
        self.assert_fault("TENON_OP_KEY was `4` and is `9`",
                          ("abi/types.h", "TENON_OP_KEY = 4", "TENON_OP_KEY = 9"))

    def test_changed_macro_constant(self):
        self.assert_fault("TENON_NO_ROW was",
                          ("abi/functions.h", "TENON_NO_ROW UINT32_MAX", "TENON_NO_ROW INT32_MAX"))

    def test_changed_table_of_gin(self):
        self.assert_fault("tenon_gin_query.any_of is gone", ("gin.h", "(*any_of)", "(*one_of)"))

    def test_grown_struct_without_a_size(self):
        self.assert_fault("tenon_label had 16 bytes and has 24",
                          ("abi/monitor.h", "} tenon_label;", "size_t length; } tenon_label;"))

    def test_padding(self):
        self.assert_fault("tenon_report has padding",
                          ("abi/session.h", "} tenon_report;", "int32_t line; } tenon_report;"))

    def test_embedded_struct_that_may_grow(self):
        self.assert_fault("tenon_host.motto embeds",
                          ("abi.h", "} tenon_host;", "tenon_report motto; } tenon_host;"))

    def test_additions_are_allowed_with_a_new_version_only(self):
        additions = [
            ("abi/functions.h", CLOSE_SLOT, CLOSE_SLOT + "void (*reset)(tenon_call* call);"),
            ("abi/types.h", "TENON_OP_KEY = 4,", "TENON_OP_KEY = 4, TENON_OP_COPY = 99,"),
            ("abi/values.h", "uint16_t reserved;", "uint16_t encoding;"),
        ]
        self.assertEqual(self.faults_after(NEXT_VERSION, *additions), [])
        self.assertEqual([fault.split()[0] for fault in self.faults_after(*additions)],
                         ["TENON_OP_COPY", "tenon_function_api.reset", "tenon_vector.encoding"])


if __name__ == "__main__":
    unittest.main()
