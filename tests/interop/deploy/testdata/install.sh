# install.sh SCRATCH FUNCTION PATH... It changes the system, so it starts by laying overlays over that.
set -euo pipefail
[ $$ = 1 ] || { echo "run this in namespaces of its own, as install_test.go does" >&2 && exit 1; }
mount -t tmpfs scratch "$1"
for top in usr etc var; do
  mkdir "$1/$top" "$1/$top.work"
  mount -t overlay overlay -o "lowerdir=/$top,upperdir=$1/$top,workdir=$1/$top.work" /$top
done
mount -t tmpfs run /run
ip link set lo up
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
cd /

# use USER runs the demo, and serves the example configuration, with no privilege.
use() {
  local as=(setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups --no-new-privs env -i PATH="$PATH" TMPDIR=/run/stratad) daemon
  # systemd would make this, as the unit's RuntimeDirectory.
  install -d -o "$1" /run/stratad
  "${as[@]}" stratad --version
  "${as[@]}" stratad demo --rows 100000
  "${as[@]}" stratad broker &
  until (: </dev/tcp/127.0.0.1/9092) 2>/dev/null; do kill -0 $! && sleep 0.05 || exit 1; done
  printf '{"date": "2001-01-01 10:00:00", "delay": 4, "distance": 700, "origin": "%s", "destination": "LGA"}\n' ORD ORD ACY |
    install -m 644 /dev/stdin /run/flights.jsonl
  "${as[@]}" stratad produce --brokers 127.0.0.1:9092 --topic flights /run/flights.jsonl
  "${as[@]}" stratad serve --config /etc/stratad/stratad.yaml &
  daemon=$!
  until [[ $(curl -s 127.0.0.1:8460/v1/status) == *'"rows":3,"rejected"'* ]]; do kill -0 $daemon && sleep 0.05 || exit 1; done
  "${as[@]}" stratad query --format csv 'SELECT origin, count(*) AS n FROM flights GROUP BY 1 ORDER BY 1'
  echo "psql counts $("${as[@]}" psql -XAt -h /run/stratad -p 5433 -c 'SELECT count(*) FROM flights')"
  curl -fsS -o /dev/null 127.0.0.1:8460/console/main.js
  kill $daemon
  wait $daemon
}

from_deb() {
  dpkg --install "$1"
  # It exits with 0 after a warning, such as of an unknown key.
  complaints=$(systemd-analyze verify /lib/systemd/system/stratad.service 2>&1)
  [ -z "$complaints" ] || { echo "$complaints" && false; }
  use stratad
  # A key that only root can read, as certificate tools leave it.
  install -m 600 /dev/null /etc/stratad/root.pem
  sed '/^router:/a\  tls: {cert_file: root.pem, key_file: root.pem}' /etc/stratad/stratad.yaml >/etc/stratad/tls.yaml
  setpriv --reuid stratad --regid stratad --clear-groups stratad check --config /etc/stratad/tls.yaml 2>&1 | grep 'must be able to read it'
  grep -q __start_stratad /usr/share/bash-completion/completions/stratad
  echo '# mine' >>/etc/stratad/stratad.yaml
  dpkg --install "$1"
  grep -q '# mine' /etc/stratad/stratad.yaml
  dpkg --purge stratad
  test ! -e /usr/bin/stratad -a -s /var/lib/stratad/base.duckdb
}

from_source() {
  install "$1" /usr/local/bin/
  install -D -m 644 "$2" /etc/stratad/stratad.yaml
  install -d -o nobody /var/lib/stratad
  use nobody
}

"${@:2}"
