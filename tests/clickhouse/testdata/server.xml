{{define "replica"}}<replica><host>127.0.0.1</host><port>{{.TCP}}</port></replica>{{end -}}
<yandex>
  <path>{{.Dir}}/</path>
  <logger><level>warning</level><log>{{.Dir}}/log</log></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{{.HTTP}}</http_port>
  <tcp_port>{{.TCP}}</tcp_port>
  <interserver_http_host>127.0.0.1</interserver_http_host>
  <interserver_http_port>{{.Interserver}}</interserver_http_port>
  <mark_cache_size>100000000</mark_cache_size>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users><default><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota></default></users>
  <zookeeper><node><host>127.0.0.1</host><port>{{.ZooKeeper}}</port></node><session_timeout_ms>6000</session_timeout_ms></zookeeper>
  <distributed_ddl><path>/clickhouse/ddl</path></distributed_ddl>
  <macros><shard>{{.Shard}}</shard><replica>{{.Replica}}</replica></macros>
  <remote_servers>
    <shards>
      <shard>{{template "replica" index .Cluster 0}}</shard>
      <shard>{{template "replica" index .Cluster 2}}</shard>
    </shards>
    <replicas>
      <shard><internal_replication>true</internal_replication>{{template "replica" index .Cluster 0}}{{template "replica" index .Cluster 1}}</shard>
      <shard><internal_replication>true</internal_replication>{{template "replica" index .Cluster 2}}{{template "replica" index .Cluster 3}}</shard>
    </replicas>
  </remote_servers>
</yandex>
