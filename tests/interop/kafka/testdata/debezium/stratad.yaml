kafka: {brokers: ["$BROKER"]}
router: {http: "$HTTP", postgres: "$POSTGRES"}
storage: {min_free: 0, commit_interval: 50ms}
auto: off
tables:
  - name: orders
    topic: bare.orders
    envelope: debezium
    key: [id]
    columns:
      id: bigint
      region: string
      status: string
      amount: {type: "decimal(12,2)", encoding: base64}
      rate: decimal(38,9)
      due: date
      placed: {type: timestamp, unit: us}
      packed: {type: timestamp, unit: ms}
      paid: timestamp
      weight: double
      gift: boolean
      note: string
      photo: string
      tags: string
      codes: string
      parts: string
      doc: string
  - name: typed_orders
    topic: schemas.orders
    # As init proposes it.
    envelope: debezium
    key: [id]
    columns:
      id: bigint
      region: string
      status: string
      amount: decimal(12,2)
      rate: decimal(38,9)
      due: date
      placed: timestamp
      packed: timestamp
      paid: timestamp
      weight: double
      gift: boolean
      note: string
      photo: string
      tags: string
      codes: string
      parts: string
      doc: string
      slot: string
    # End of the proposal.
  - {name: accounts, topic: bare.pgbench_accounts, envelope: debezium, key: aid, columns: {aid: int, bid: int, abalance: int}}
  - {name: tellers, topic: bare.pgbench_tellers, envelope: debezium, key: tid, columns: {tid: {type: int, from: key}, tbalance: int}}
  - name: history
    topic: bare.pgbench_history
    envelope: debezium
    columns: {tid: int, aid: int, delta: int, mtime: {type: timestamp, unit: us}}
  - {name: stock, topic: bare.stock, envelope: debezium, key: sku, columns: {sku: int, shelf: string, units: int}}
  - {name: staged, topic: bare.staged, envelope: debezium, key: id, columns: {id: int, load: int}}
samples:
  - {name: by_region, table: orders, qcs: [region], fraction: 0.4, min_rows: 0, measures: [amount]}
  - {name: by_branch, table: accounts, qcs: [bid], fraction: 0.1, min_rows: 0, measures: []}
  - {name: by_load, table: staged, qcs: [load], fraction: 0.5, min_rows: 0, measures: []}
rollups:
  - {name: by_status, table: typed_orders, group_by: [region, status], totals: [amount]}
