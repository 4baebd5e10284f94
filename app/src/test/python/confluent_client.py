"""Confluent's own client against a Fleetwatch installation.

usage: confluent_client.py BROKERS REGISTRY produce TOPIC prefix|header
       confluent_client.py BROKERS REGISTRY read TOPIC...
"""
import datetime
import json
import struct
import sys
import time

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka import schema_registry
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

brokers, url, verb, *arguments = sys.argv[1:]
registry = schema_registry.SchemaRegistryClient({"url": url})


def produce(topic, framing):
    """Three greedy tokens, of which the second is not the best."""
    now = datetime.datetime.now(datetime.timezone.utc)
    batch = {
        "deployment": "python", "replica": "r-1", "origin": "LIBRARY", "exchange_id": framing,
        "started_at": now, "time": now, "last": True, "sampling": {"greedy": True},
        "logprobs": struct.pack("<3f", -0.25, -2, -0.25),
        "lists": bytes([2, 2, 2]),
        "alternatives": struct.pack("<6f", *[-0.25, -2] * 3),
    }
    settings = {"auto.register.schemas": False, "use.latest.version": True}
    if framing == "header":
        settings["schema.id.serializer"] = schema_registry.header_schema_id_serializer
    headers = []
    value = AvroSerializer(registry, conf=settings)(batch, SerializationContext(topic, MessageField.VALUE, headers))
    producer = Producer({"bootstrap.servers": brokers, "partitioner": "murmur2_random"})
    producer.produce(topic, key="python|r-1|0", value=value, headers=headers)
    if producer.flush(60):
        sys.exit("not delivered")


def read(*topics):
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "python", "enable.auto.commit": False,
                         "isolation.level": "read_committed", "enable.partition.eof": True})
    unread = {(t, p) for t in topics for p in consumer.list_topics(t, timeout=60).topics[t].partitions}
    consumer.assign([TopicPartition(t, p, OFFSET_BEGINNING) for t, p in unread])
    decode = AvroDeserializer(registry)
    deadline = time.monotonic() + 90
    while unread:
        if time.monotonic() > deadline:
            sys.exit(f"never reached the end of {unread}")
        message = consumer.poll(1)
        if message is None:
            continue
        if message.error() and message.error().code() == KafkaError._PARTITION_EOF:
            unread.discard((message.topic(), message.partition()))
        elif message.error():
            sys.exit(str(message.error()))
        elif message.value() is not None:
            value = decode(message.value(), SerializationContext(message.topic(), MessageField.VALUE, message.headers()))
            print(json.dumps({"topic": message.topic(), "value": value}, default=str))
    consumer.close()


{"produce": produce, "read": read}[verb](*arguments)
