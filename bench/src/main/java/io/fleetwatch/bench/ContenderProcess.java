package io.fleetwatch.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;

/**
 * One contender in a JVM of its own, which stays warm from round to round. Each round is a new
 * application that reads its topic from the start. Orders and answers are lines of JSON.
 */
final class ContenderProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String ANSWER = "answer ";
  private static final long ROCKSDB_BYTES = 128L << 20;

  /** Flink's network buffers and managed memory come on top of what the job needs. */
  private static final int FLINK_HEAP_MEGABYTES = 2048;

  private final MeasuredProcess child;
  private final BufferedReader answers;

  ContenderProcess(Contender contender, Path folder) throws IOException {
    int heap = contender == Contender.FLINK ? FLINK_HEAP_MEGABYTES : BenchCluster.HEAP_MEGABYTES;
    ProcessBuilder java =
        MeasuredProcess.java(heap, ContenderProcess.class, contender.name(), folder.toString());
    if (contender == Contender.FLINK) {
      String client = System.getProperty("flink.kafka.client");
      java.environment().compute("CLASSPATH", (name, rest) -> client + File.pathSeparator + rest);
    }
    child = new MeasuredProcess(java);
    answers = child.process().inputReader(UTF_8);
  }

  /** Works through what the site's input holds. The application runs on until {@link #stop}. */
  Stopwatch.Lap start(Installation site) throws IOException {
    return JSON.readValue(ask(JSON.writeValueAsString(site)), Stopwatch.Lap.class);
  }

  void stop() throws IOException {
    ask("stop");
  }

  double peakMegabytes() throws IOException {
    return child.peakMegabytes();
  }

  @Override
  public void close() {
    child.close();
  }

  private String ask(String order) throws IOException {
    child.process().getOutputStream().write((order + "\n").getBytes(UTF_8));
    child.process().getOutputStream().flush();
    // A JVM with a profiler prints lines of its own.
    for (String line; (line = answers.readLine()) != null; ) {
      if (line.startsWith(ANSWER)) {
        return line.substring(ANSWER.length());
      }
    }
    throw new IOException("A contender ended; its error is above");
  }

  public static void main(String[] args) {
    try {
      obey(Contender.valueOf(args[0]), Path.of(args[1]));
    } catch (Exception e) {
      Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
    }
    System.exit(1);
  }

  private static void obey(Contender contender, Path folder) throws Exception {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String order; (order = orders.readLine()) != null; ) {
      Installation site = JSON.readValue(order, Installation.class);
      String id = contender + "-" + UUID.randomUUID();
      try (Admin admin = site.admin()) {
        Map<TopicPartition, Long> ends =
            InputProgress.ends(admin, contender.input(site), Topics.TOKENS.partitions());
        Stopwatch.reset(contender.input(site), ends.values().stream().mapToLong(n -> n).sum());
        if (contender == Contender.FLINK) {
          FlinkJob.run(site, id);
          answer(Stopwatch.whenAllWasRead());
          orders.readLine();
        } else {
          StreamsConfig config = config(site, id, folder);
          try (KafkaStreams streams = new KafkaStreams(contender.topology(site, config), config)) {
            streams.start();
            BenchCluster.await(
                "the input to be read", Duration.ofMillis(10), () -> hasReadAll(streams));
            InputProgress.awaitCommitted(admin, id, ends, Duration.ofMillis(10));
            answer(Stopwatch.elapsed());
            orders.readLine();
          }
        }
      }
      answer("stopped");
    }
  }

  private static boolean hasReadAll(KafkaStreams streams) {
    if (streams.state() == KafkaStreams.State.ERROR) {
      throw new IllegalStateException("The application failed");
    }
    return streams.state() == KafkaStreams.State.RUNNING && Stopwatch.hasReadAll();
  }

  /** The settings of {@code serve}, for every contender alike. */
  private static StreamsConfig config(Installation site, String id, Path folder) {
    Map<String, Object> properties = StreamsDefaults.of(id, folder, ROCKSDB_BYTES);
    properties.putAll(site.kafka());
    properties.put(
        StreamsConfig.mainConsumerPrefix("interceptor.classes"), Stopwatch.class.getName());
    return new StreamsConfig(properties);
  }

  private static void answer(Object answer) throws IOException {
    System.out.println(ANSWER + JSON.writeValueAsString(answer));
  }
}
