#!/usr/bin/env bash
# Builds and tests a C and a C++ plugin with Bazel, in a workspace that knows only an installation.
set -euo pipefail
export TMPDIR=$TEST_TMPDIR
prefix=$TMPDIR/prefix
sdk/install "$prefix"
mkdir "$TMPDIR/workspace"
cd "$TMPDIR/workspace"
"$prefix/bin/tenon" plugin new plain --language=c
"$prefix/bin/tenon" plugin new hello

cat > WORKSPACE << END
local_repository(name = "tenon", path = "$prefix/share/tenon/bazel")
load("@tenon//:workspace.bzl", "tenon_workspace")
tenon_workspace(offline = True)
END
for source in plain/plain.c hello/hello.cc; do
  name=${source%/*}
  cat > "$name/BUILD.bazel" << END
load("@tenon//:defs.bzl", "tenon_plugin", "tenon_plugin_test")
tenon_plugin(name = "$name", srcs = ["${source#*/}"], visibility = ["//visibility:public"])
tenon_plugin_test(name = "test", srcs = glob(["tests/*"]), plugins = ["$name.so"])
END
done
cat >> hello/BUILD.bazel << END
tenon_plugin_test(name = "wrong", srcs = glob(["tests/*"]), plugins = ["//plain:plain.so"])
END

# With --batch no server stays behind. Exit code 3 says that all was built and a test failed.
status=0
env -i HOME="$TMPDIR" PATH="$PATH" \
  bazel --batch --nohome_rc --output_user_root="$TMPDIR/bazel" test //... > log 2>&1 || status=$?
cat log
((status == 3))
grep -q '^//plain:test  *PASSED' log
grep -q '^//hello:test  *PASSED' log
grep -q '^//hello:wrong  *FAILED' log
