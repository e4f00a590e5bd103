import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/**
 * Feed BROKER PORT FOLDER runs Debezium on the PostgreSQL at that port of loopback. Each table goes to the topic
 * bare.TABLE as JSON without schemas, and orders also to schemas.orders with them. Logical messages go to both topics
 * of orders, and once Kafka has all that came before one, a file in the folder is named after its prefix.
 */
public class Feed {
    // This is Kafka Connect's default.
    static final SimpleHeaderConverter HEADERS = new SimpleHeaderConverter();

    static JsonConverter converter(boolean schemas) {
        var converter = new JsonConverter();
        converter.configure(Map.of("schemas.enable", schemas), false);
        return converter;
    }

    static void send(KafkaProducer<byte[], byte[]> producer, JsonConverter converter, String topic, SourceRecord r) {
        byte[] key = converter.fromConnectData(topic, r.keySchema(), r.key());
        byte[] value = converter.fromConnectData(topic, r.valueSchema(), r.value());
        var message = new ProducerRecord<>(topic, key, value);
        for (var h : r.headers()) {
            message.headers().add(h.key(), HEADERS.fromConnectHeader(topic, h.key(), h.schema(), h.value()));
        }
        producer.send(message, (sent, failure) -> exitOn(failure));
    }

    static void exitOn(Throwable failure) {
        if (failure != null) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    public static void main(String[] args) throws Exception {
        var settings = new Properties();
        settings.load(Files.newBufferedReader(Path.of("testdata/debezium/debezium.properties")));
        settings.put("database.port", args[1]);
        var producer = new KafkaProducer<>(Map.<String, Object>of("bootstrap.servers", args[0], "batch.size", 500_000),
            new ByteArraySerializer(), new ByteArraySerializer());
        JsonConverter bare = converter(false), schemas = converter(true);
        DebeziumEngine.create(Connect.class).using(settings).using((ok, words, failure) -> exitOn(failure))
            .notifying((events, committer) -> {
                for (var event : events) {
                    SourceRecord record = event.value();
                    String table = record.topic().substring(record.topic().lastIndexOf('.') + 1);
                    boolean logical = table.equals("message");
                    send(producer, bare, "bare." + (logical ? "orders" : table), record);
                    if (logical || table.equals("orders")) {
                        send(producer, schemas, "schemas.orders", record);
                    }
                    if (logical) {
                        producer.flush();
                        touch(Path.of(args[2], ((Struct) record.key()).getString("prefix")));
                    }
                    committer.markProcessed(event);
                }
                committer.markBatchFinished();
            }).build().run();
    }

    static void touch(Path path) {
        try {
            Files.write(path, new byte[0]);
        } catch (java.io.IOException failure) {
            exitOn(failure);
        }
    }
}
