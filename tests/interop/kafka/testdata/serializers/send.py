"""send.py FORMAT VERSION BROKER REGISTRY TOPIC sends 100 orders with Confluent's serializers, and then some bad ones."""

import datetime
import decimal
import importlib
import json
import os
import sys
import tempfile

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.serialization import MessageField, SerializationContext

kind, version, broker, url, topic = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
producer = Producer({"bootstrap.servers": broker})
ids = range(100) if version == "1" else range(100, 200)
placed = datetime.datetime(2026, 1, 5, 10, 0, 0, 123000, datetime.timezone.utc)
due = datetime.date(2026, 2, 1)
# Naming the rule spares the client a question to the registry that only the newest answer.
plain = {"subject.name.strategy.type": "TOPIC"}
in_header = plain | {"schema.id.serializer": header_schema_id_serializer}


def compile_protos():
    """Has protoc find the files that Python's packages have built in, through a descriptor set."""
    from confluent_kafka.schema_registry.confluent.type import decimal_pb2
    from google.protobuf import descriptor_pb2, timestamp_pb2
    from google.type import date_pb2
    from grpc_tools import protoc

    known = descriptor_pb2.FileDescriptorSet()
    for module in decimal_pb2, timestamp_pb2, date_pb2:
        module.DESCRIPTOR.CopyToProto(known.file.add())
    sys.modules["confluent.type.decimal_pb2"] = decimal_pb2
    sys.modules["confluent.type"] = sys.modules[decimal_pb2.__package__]
    sys.modules["confluent"] = sys.modules["confluent_kafka.schema_registry.confluent"]
    with tempfile.TemporaryDirectory() as folder:
        with open(folder + "/known", "wb") as file:
            file.write(known.SerializeToString())
        assert 0 == protoc.main(["protoc", "-I" + os.path.dirname(__file__), f"--descriptor_set_in={folder}/known",
                                 "--python_out=" + folder, "address.proto", f"order{version}.proto"])
        sys.path.append(folder)
        return importlib.import_module(f"order{version}_pb2")


def protobuf():
    from confluent_kafka.schema_registry.protobuf import ProtobufSerializer, decimal_to_protobuf

    shop = compile_protos()
    serializers = [ProtobufSerializer(shop.Order, registry, conf) for conf in (plain, in_header)]
    for i in ids:
        if version == "1":
            order = shop.Order(id=i, amount=i / 2, placed=placed, coupon="c")
        else:
            order = shop.Order(id=i, total=i / 2, placed=placed, status=i % 2, address={"city": "Köln"}, tags=["a", "b"],
                               tax=decimal_to_protobuf(decimal.Decimal("-19.99"), 2), sizes={"w": 3},
                               due={"year": due.year, "month": due.month, "day": due.day})
        yield serializers[i // 2 % 2], order
    if version == "2":
        yield ProtobufSerializer(shop.Refund.Order, registry, plain), shop.Refund.Order(id=-1)


def avro():
    from confluent_kafka.schema_registry import Schema, SchemaReference
    from confluent_kafka.schema_registry.avro import AvroSerializer

    def record(name, **fields):
        fields = [{"name": field, "type": kind} for field, kind in fields.items()]
        return {"type": "record", "name": name, "namespace": "shop", "fields": fields}

    instant = {"type": "long", "logicalType": "timestamp-millis"}
    if version == "1":
        schema = Schema(json.dumps(record("Order", id="int", amount="double", placed=instant, coupon="string")), "AVRO")
    else:
        registry.register_schema("address", Schema(json.dumps(record("Address", city="string")), "AVRO"))
        order = record(
            "Order", id="long", total="double", placed=instant, address=["null", "shop.Address"],
            status={"type": "enum", "name": "Status", "symbols": ["NEW", "PAID"]}, due={"type": "int", "logicalType": "date"},
            tax={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
            tags={"type": "array", "items": "string"}, sizes={"type": "map", "values": "int"})
        order["fields"][1]["aliases"] = ["amount"]
        schema = Schema(json.dumps(order), "AVRO", [SchemaReference("shop.Address", "address", 1)])
    serializers = [AvroSerializer(registry, schema, conf=conf) for conf in (plain, in_header)]
    for i in ids:
        yield serializers[i // 2 % 2], {
            "id": i, "amount": i / 2, "total": i / 2, "placed": placed, "coupon": "c", "status": ["NEW", "PAID"][i % 2],
            "address": {"city": "Köln"}, "tax": decimal.Decimal("-19.99"), "due": due, "tags": ["a", "b"], "sizes": {"w": 3}}


first = None
for serializer, order in {"protobuf": protobuf, "avro": avro}[kind]():
    context = SerializationContext(topic, MessageField.VALUE, [])
    value = serializer(order, context)
    producer.produce(topic, value, headers=context.headers)
    first = first or value
if version == "2":
    for bad in first[:-3], b"\0\0\0\1\0" + first[5:], b'{"id": 1}':
        producer.produce(topic, bad)
assert producer.flush(120) == 0
