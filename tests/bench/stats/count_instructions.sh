#!/usr/bin/env bash
# Prints the instructions that a prepared point query takes without pgstats, with it, and with
# statement statistics on. It needs valgrind, and an optimised point_queries and plugins.
set -euo pipefail

if (($# != 2)); then
  echo "usage: count_instructions.sh POINT_QUERIES PLUGIN_DIR" >&2
  exit 2
fi
queries=20000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Valgrind 3.19 cannot read clang's debugging information.
program=$scratch/point_queries
plugins=$scratch/plugins
objcopy --strip-debug "$1" "$program"
mkdir "$plugins"
for plugin in "$2"/*.so; do objcopy --strip-debug "$plugin" "$plugins/${plugin##*/}"; done

# Arguments: a plugin folder, and perhaps a setting and its value.
count() {
  rm -rf "$scratch/data"
  valgrind --quiet --tool=callgrind --callgrind-out-file="$scratch/counts" \
    --toggle-collect='*MeasuredQueries*' "$program" "$scratch/data" "$1" "$queries" "${@:2}" >&2 &&
    awk -v queries="$queries" '$1 == "summary:" { printf "%.0f", $2 / queries }' "$scratch/counts"
}

cp -R "$plugins" "$scratch/without"
rm -f "$scratch/without/pgstats.so"
without=$(count "$scratch/without")
with=$(count "$plugins")
tracking=$(count "$plugins" pg_stat_statements.track top)
echo "without pgstats       $without"
echo "with pgstats          $with (+$((with - without)))"
echo "with statements too   $tracking (+$((tracking - without)))"
