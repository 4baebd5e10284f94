package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * The same detection and windows on a local Flink cluster, exactly once. It borrows Fleetwatch's
 * decoder and rules, and is tuned as Flink's manual advises: objects are reused, judging is chained
 * to the source, only tuples cross the shuffle, windows reduce as they go, and state is on the
 * heap.
 */
final class FlinkJob {
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final TypeInformation<Tuple2<String, byte[]>> KEYED_BYTES =
      TypeInformation.of(new TypeHint<Tuple2<String, byte[]>>() {});
  private static final OutputTag<Tuple2<String, byte[]>> VIOLATIONS =
      new OutputTag<>("violations", KEYED_BYTES);

  /** A replica's key, then its clean, violating, unverifiable and sampled tokens. */
  @SuppressWarnings("unchecked") // Inherited from Tuple5.copy.
  public static final class Sums extends Tuple5<String, Long, Long, Long, Long> {
    private static final long serialVersionUID = 1;

    Sums add(Sums more) {
      setFields(f0, f1 + more.f1, f2 + more.f2, f3 + more.f3, f4 + more.f4);
      return this;
    }
  }

  private FlinkJob() {}

  /** Reads the site's tokens to their end, and returns once the last checkpoint is committed. */
  static void run(Installation site, String id) throws Exception {
    Configuration local =
        Configuration.fromMap(
            Map.of(
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "restart-strategy.type", "none",
                "pipeline.object-reuse", "true",
                "execution.checkpointing.interval", "1s"));
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(1, local);
    KafkaSource<TokenBatch> source =
        KafkaSource.<TokenBatch>builder()
            .setBootstrapServers(site.bootstrap())
            .setTopics(Contender.FLINK.input(site))
            .setGroupId(id)
            .setProperty("isolation.level", "read_committed")
            .setProperty("max.poll.records", "1000")
            .setProperty("receive.buffer.bytes", "-1")
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new Decode(new Codec<>(site, TokenBatch.class)))
            .build();
    WatermarkStrategy<TokenBatch> time =
        WatermarkStrategy.<TokenBatch>forBoundedOutOfOrderness(Duration.ofHours(1))
            .withTimestampAssigner((batch, appended) -> batch.getTime().toEpochMilli());
    SingleOutputStreamOperator<Sums> judged =
        flink
            .fromSource(source, time, "tokens")
            .process(new Detect(new Codec<>(site, ViolationBatch.class)));
    judged.getSideOutput(VIOLATIONS).sinkTo(sink(site, Topics.VIOLATIONS, id));
    judged
        .keyBy(sums -> sums.f0, Types.STRING)
        .window(TumblingEventTimeWindows.of(WINDOW))
        .reduce(Sums::add, new Publish(new Codec<>(site, TokenWindow.class)), KEYED_BYTES)
        .sinkTo(sink(site, Topics.TOKEN_WINDOWS, id));
    flink.execute(id);
  }

  private static KafkaSink<Tuple2<String, byte[]>> sink(
      Installation site, Topic<?> topic, String id) {
    String name = new Topics(site.prefix()).name(topic);
    KafkaRecordSerializationSchema<Tuple2<String, byte[]>> records =
        (keyed, context, time) ->
            new ProducerRecord<>(name, keyed.f0.getBytes(StandardCharsets.UTF_8), keyed.f1);
    return KafkaSink.<Tuple2<String, byte[]>>builder()
        .setBootstrapServers(site.bootstrap())
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(id + name)
        .setProperty("transaction.timeout.ms", "60000")
        .setProperty("linger.ms", "5")
        .setProperty("batch.size", "65536")
        .setRecordSerializer(records)
        .build();
  }

  /** Fleetwatch's serde for one topic, in a form that Flink can ship to its tasks. */
  private static final class Codec<T extends SpecificRecord> implements Serializable {
    private static final long serialVersionUID = 1;

    private final String registry;
    private final String prefix;
    private final Class<T> type;
    private transient @Nullable Serde<T> serde;

    Codec(Installation site, Class<T> type) {
      this.registry = site.registry();
      this.prefix = site.prefix();
      this.type = type;
    }

    @SuppressWarnings("unchecked") // The topic was chosen by its type.
    Serde<T> serde() {
      if (serde == null) {
        Topic<?> topic = Topics.ALL.stream().filter(t -> t.type() == type).findAny().orElseThrow();
        serde = new Installation("", registry, prefix).wire().serde((Topic<T>) topic);
      }
      return serde;
    }

    Tuple2<String, byte[]> encode(Topic<T> topic, T value) {
      String name = prefix + "." + topic.name();
      return Tuple2.of(topic.keyOf(value), serde().serializer().serialize(name, value));
    }
  }

  private static final class Decode extends AbstractDeserializationSchema<TokenBatch> {
    private static final long serialVersionUID = 1;
    private final Codec<TokenBatch> codec;

    Decode(Codec<TokenBatch> codec) {
      // Never serialised, since judging is chained to the source.
      super(Types.GENERIC(TokenBatch.class));
      this.codec = codec;
    }

    @Override
    public TokenBatch deserialize(byte[] bytes) {
      return codec.serde().deserializer().deserialize("", bytes);
    }
  }

  private static final class Detect extends ProcessFunction<TokenBatch, Sums> {
    private static final long serialVersionUID = 1;
    private final Codec<ViolationBatch> codec;
    private final Sums sums = new Sums();

    Detect(Codec<ViolationBatch> codec) {
      this.codec = codec;
    }

    @Override
    public void processElement(
        TokenBatch batch, ProcessFunction<TokenBatch, Sums>.Context context, Collector<Sums> out) {
      Stopwatch.count(1);
      if (TokenColumns.size(batch) == 0 || TokenColumns.fault(batch).isPresent()) {
        return;
      }
      Judgement verdicts = Judge.judge(batch);
      if (!verdicts.violations().isEmpty()) {
        ViolationBatch found =
            new ViolationBatch(
                batch.getDeployment(),
                batch.getReplica(),
                batch.getModel(),
                batch.getFingerprint(),
                batch.getRunId(),
                batch.getExchangeId(),
                batch.getChoice(),
                batch.getTime(),
                verdicts.violations());
        context.output(VIOLATIONS, codec.encode(Topics.VIOLATIONS, found));
      }
      sums.setFields(
          batch.getDeployment() + '|' + batch.getModel() + '|' + batch.getReplica(),
          (long) verdicts.clean(),
          (long) verdicts.violations().size(),
          VerdictSums.sum(verdicts.unverifiable()),
          (long) verdicts.sampled());
      out.collect(sums);
    }
  }

  private static final class Publish
      extends ProcessWindowFunction<Sums, Tuple2<String, byte[]>, String, TimeWindow> {
    private static final long serialVersionUID = 1;
    private final Codec<TokenWindow> codec;

    Publish(Codec<TokenWindow> codec) {
      this.codec = codec;
    }

    @Override
    public void process(
        String key,
        ProcessWindowFunction<Sums, Tuple2<String, byte[]>, String, TimeWindow>.Context context,
        Iterable<Sums> reduced,
        Collector<Tuple2<String, byte[]>> out) {
      Sums sums = reduced.iterator().next();
      String[] names = key.split("\\|", -1);
      TokenCounts counts =
          new TokenCounts(
              sums.f1, Map.of("greedy", sums.f2), Map.of("other", sums.f3), sums.f4, 0L);
      TokenWindow window =
          TokenWindow.newBuilder()
              .setDeployment(names[0])
              .setModel(names[1])
              .setReplica(names[2])
              .setStart(Instant.ofEpochMilli(context.window().getStart()))
              .setWindowSeconds((int) WINDOW.toSeconds())
              .setCounts(counts)
              .setCoverage(VerdictSums.coverage(counts))
              .setViolationRate(VerdictSums.violationRate(counts))
              .build();
      out.collect(codec.encode(Topics.TOKEN_WINDOWS, window));
    }
  }
}
