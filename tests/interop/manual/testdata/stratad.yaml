kafka:
  brokers: [127.0.0.1:9092]
tables:
  - name: flights
    topic: flights
    columns: {date: timestamp, delay: int, distance: int, origin: string, destination: string}
samples:
  - name: by_origin
    table: flights
    qcs: [origin]
    fraction: 0.01
