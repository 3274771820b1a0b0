#!/usr/bin/env bash
# Puts the bundled index methods through the test kit.
set -euo pipefail
export TMPDIR=$TEST_TMPDIR
sdk/install "$TMPDIR/prefix"
"$TMPDIR/prefix/bin/tenon" plugin test tests/sdk/bundled/*.index
