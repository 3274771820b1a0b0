#!/usr/bin/env bash
# Usage: bazel run //tests/compat:take_disk_fixture -- FOLDER
# Writes FOLDER/data.tar.gz from the SQL in FOLDER: a data directory whose server was killed.
# It is for a new format's folder. Never take that of a released format again.
set -euo pipefail

folder=$BUILD_WORKSPACE_DIRECTORY/$1
work=$(mktemp -d)
trap 'kill -KILL $(jobs -p) 2> /dev/null || true; rm -rf "$work"' EXIT
sdk/install "$work"
cp plugins/examples/citext/citext.so "$work/lib/tenon"
PATH=$work/bin:$PATH

touch "$work/log"
tenond --data_dir="$work/data" --auth=trust --grpc_listen=127.0.0.1:0 --pg_listen= \
  --set=autovacuum=off 2> "$work/log" &
server=$!
until grep -q ': ready$' "$work/log"; do
  kill -0 "$server"
  sleep 0.05
done
TENON_ADDRESS=$(sed -n 's/.*serving gRPC on //p' "$work/log")
export TENON_ADDRESS

tenon -f "$folder/checkpointed.sql" > /dev/null
missing=$(tenon --format=json -c "
  SELECT typname FROM pg_type
  WHERE typtype = 'b' AND typname !~ '^_' AND oid NOT IN (
    SELECT atttypid FROM pg_attribute
    WHERE attrelid IN ('every_type'::regclass, 'catalog_types'::regclass))")
if [[ -n $missing ]]; then
  echo "no column is of these types: $missing" >&2
  exit 1
fi
tenon -c CHECKPOINT > /dev/null

# A transaction that never ends. The commits after it make its records durable.
tenon -c "INSERT INTO large VALUES (99, 'never committed'); SELECT pg_advisory_lock(1), pg_sleep(600)" \
  > /dev/null 2>&1 &
until tenon --format=json -c 'SELECT pg_try_advisory_xact_lock(1)' | grep -q false; do sleep 0.05; done
tenon -f "$folder/logged.sql" > /dev/null
kill -KILL "$server"
wait 2> /dev/null

tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 -c data |
  gzip -9 > "$folder/data.tar.gz"
