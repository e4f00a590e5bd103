# What a page's script may call. Examples then follow in the same shell.
set -eo pipefail
ip link set lo up

# _start PORT COMMAND... runs a server in the background, and waits for its port.
_start() {
  "${@:2}" </dev/null &
  _last=$!
  until (: </dev/tcp/127.0.0.1/"$1") 2>/dev/null; do
    kill -0 $_last
    sleep 0.05
  done
}

_broker() { _start 9092 "$@"; }

_demo() {
  _serve "$@" 2>.demo.log
  until grep -q '^Serving' .demo.log; do
    kill -0 $_daemon
    sleep 0.05
  done
}

# _serve takes the place of the daemon before it.
_serve() {
  if [ -n "$_daemon" ] && kill $_daemon 2>/dev/null; then wait $_daemon; fi
  _start 8460 "$@"
  _daemon=$_last
}

_standard() {
  _broker stratad broker
  stratad produce --brokers 127.0.0.1:9092 --topic flights flights.parquet
  _serve stratad serve --config stratad.yaml
  until [[ $(curl -s 127.0.0.1:8460/v1/status) == *'"rows":30000,"rejected"'* ]]; do sleep 0.05; done
  _settle
}

# _settle gives the daemon the time that a reader would. A paused table never catches up, so it gives up in the end.
_settle() {
  for _ in {1..100}; do
    [[ $(curl -s 127.0.0.1:8460/v1/status) =~ \"lag_messages\":([1-9]|null)|\"state\":\"(building|refilling)\" ]] || return 0
    sleep 0.1
  done
}

_failed() {
  set -e
  (($1)) || { echo "this example should have failed" && false; }
}

