# Put your own brokers, tables and samples in place of these. `stratad init` proposes them from a topic,
# `stratad check` finds mistakes, and /usr/share/doc/stratad/configuration.md lists every key.
data_dir: /var/lib/stratad
include: [conf.d/*.yaml]

kafka:
  brokers: [127.0.0.1:9092]

router:
  # psql -h /run/stratad -p 5433, for members of the group stratad.
  socket: /run/stratad/.s.PGSQL.5433
  # The console, /metrics and the API. Until there are router.users, it admits the same OS users as the socket.
  http: 127.0.0.1:8460
  # Plain aggregate SQL may be off by 10%, at 95% confidence. An error of 0 makes it exact.
  error: 0.1
  confidence: 0.95

engine:
  # Half of MemoryMax in stratad.service. Change the two together.
  memory_limit: 2GB

tables:
  - name: flights
    topic: flights
    columns:
      date: timestamp
      delay: int
      distance: int
      origin: string
      destination: string
    time_column: date

samples:
  - name: by_origin
    table: flights
    qcs: [origin]
    fraction: 0.01
    measures: [delay]
