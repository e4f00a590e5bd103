tables:
  - name: sales
    topic: sales
    time_column: t
    retention: 5d
    sample_key: [id]
    columns: {t: timestamp, id: bigint, shop: string, items: int, weight: double, price: "decimal(9,2)", paid: boolean, due: date}
samples:
  - {name: by_shop, table: sales, qcs: [shop], fraction: 0.1, min_rows: 0, measures: [price]}
  - {name: uniform, table: sales, qcs: [], fraction: 0.05, min_rows: 0}
rollups:
  - {name: daily, table: sales, group_by: ["date_trunc('day', t) AS day", shop], totals: [items, price], distinct: [items], quantiles: [items], retention: 400d}
