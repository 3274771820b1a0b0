#!/usr/bin/env bash
# Installs the .deb in a scratch root, runs the unit's command line from there, and purges it.
set -euo pipefail
trap 'echo "failed on line $LINENO: $BASH_COMMAND" >&2' ERR
export TMPDIR=$TEST_TMPDIR PATH=$PATH:/usr/sbin:/sbin

sdk/install "$TMPDIR/prefix"
package=$(packaging/build_deb "$TMPDIR/prefix" "$TMPDIR")
rm -r "$TMPDIR/prefix"
[[ $(dpkg-deb --field "$package" Depends) == *libgrpc++* ]]

root=$TMPDIR/root
mkdir -p "$root"/{etc,var/lib/dpkg,var/lib/tenon}
touch "$root"/etc/{passwd,group}
in_root() {
  dpkg --root="$root" --log=/dev/null --force-script-chrootless --force-not-root --force-depends \
    "$@" > "$TMPDIR/dpkg.log" 2>&1 || { cat "$TMPDIR/dpkg.log" >&2 && false; }
}
in_root --install "$package"
in_root --install "$package" # As an upgrade does.
[[ $(grep -c '^tenon:.*:/usr/sbin/nologin$' "$root/etc/passwd") == 1 ]]
enabled=$root/etc/systemd/system/multi-user.target.wants/tenon.service
[[ -L $enabled ]]

read -r -a command < <(sed -n "s|^ExecStart=\(.*\) \$TENON_FLAGS|\1|p" "$root/lib/systemd/system/tenon.service")
touch "$TMPDIR/log"
"$root${command[0]}" "${command[1]/=/=$root}" --grpc_listen=127.0.0.1:0 --pg_listen= 2> "$TMPDIR/log" &
server=$!
trap 'kill "$server" 2> /dev/null || true' EXIT
until grep -q ': ready$' "$TMPDIR/log"; do
  kill -0 "$server"
  sleep 0.05
done
answer=$("$root/usr/bin/tenon" --address="$(sed -n 's/.*serving gRPC on //p' "$TMPDIR/log")" \
  --password_file="$root/var/lib/tenon/data/password" --format=json \
  -c "SELECT JSON_VALUE('[6]', '\$[0]' RETURNING int) * 7 AS answer")
[[ ${answer// /} == '{"answer":42}' ]]
kill "$server"
wait "$server"

in_root --purge tenon
[[ ! -e $root/usr/bin/tenond && ! -L $enabled && -f $root/var/lib/tenon/data/control ]]
