package io.fleetwatch.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Reports;
import io.fleetwatch.producers.text.Gzip;
import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.lag.rules.FleetReport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/**
 * Shrinks the test data and the manual's examples into a first corpus for each target, in the
 * working directory.
 */
public final class Seeds {
  private static final int ELEMENTS = 2;
  private static final int STREAM_LINES = 5;
  private static final int EXCHANGES = 40;
  private static final int ROWS = 12;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");

  private Seeds() {}

  public static void main(String[] args) throws IOException {
    Path root = Path.of(args[0]);
    Path data = root.resolve("testdata");
    for (Path file : files(data, "(exchanges|vllm|field/tokens)/.*")) {
      for (String line : text(file).lines().limit(EXCHANGES).toList()) {
        exchange(line);
      }
    }
    save("File", joined(files(data, "field/tokens/batch/batch_.*"), ""));
    for (Path capacity : files(data, "(study|field)/.*/capacity.csv")) {
      study(files(capacity.resolveSibling(""), ".*"));
    }
    for (Path file : files(data, "tools/(?!README).*")) {
      save("Tool", small(file));
    }
    save("Prometheus", text(data.resolve("tools/query_range.json")));
    for (Path file : files(data, "field/replay/.*yaml")) {
      save("Policy", text(file));
    }
    for (Path page : files(root.resolve("docs"), ".*md")) {
      for (Matcher block = YAML_BLOCK.matcher(text(page)); block.find(); ) {
        save("Config", block.group(1));
      }
    }
    for (Path file : files(root.resolve("fuzz/seeds"), ".*")) {
      for (String seed : text(file).split("\n====\n", -1)) {
        save(String.valueOf(file.getFileName()).replace("Fuzzer.txt", ""), seed);
      }
    }
  }

  private static void exchange(String line) throws IOException {
    ObjectNode exchange = JSON.readValue(line, ObjectNode.class);
    shrink(exchange);
    JsonNode response = exchange.path("response");
    String body = response.toString();
    if (response.isTextual()) {
      body = response.asText().lines().limit(STREAM_LINES).collect(joining("\n"));
      exchange.put("response", body);
    }
    save("File", exchange + "\n");
    save("Response", exchange.path("request") + "\n" + body);
    save("Filter", body);

    List<TokenBatch> records = new ArrayList<>();
    try (ExchangeFile file =
        ExchangeFile.open(new ByteArrayInputStream(JSON.writeValueAsBytes(exchange)))) {
      if (file.next() instanceof ExchangeFile.Good good) {
        good.exchange()
            .read(
                name -> DeploymentProfile.of(name, Engine.VLLM),
                Origin.IMPORT,
                Instant.EPOCH,
                records::add);
      }
    }
    for (TokenBatch record : records) {
      save("TokenRecord", new BinaryCodec<>(TokenBatch.class).encode(new byte[0], record));
    }
  }

  private static void study(List<Path> files) throws IOException {
    save("Study", joined(files, "\f"));
    List<Path> shrunk = new ArrayList<>();
    for (Path file : files) {
      save("Rows", small(file));
      shrunk.add(InputFiles.write(String.valueOf(file.getFileName()), small(file).getBytes(UTF_8)));
    }
    for (Recording recording : Reading.of(shrunk).recordings()) {
      for (SpecificRecord report : Reports.of(recording)) {
        value(FleetReport.of(report).topic(), report);
      }
    }
  }

  private static <T extends SpecificRecord> void value(Topic<T> topic, SpecificRecord record)
      throws IOException {
    ByteArrayOutputStream seed = new ByteArrayOutputStream();
    seed.write(Topics.ALL.indexOf(topic));
    seed.writeBytes(
        WireFuzzer.serde(topic).serializer().serialize(topic.name(), topic.type().cast(record)));
    save("Wire", seed.toByteArray());
  }

  private static String joined(List<Path> files, String separator) throws IOException {
    List<String> parts = new ArrayList<>();
    for (Path file : files) {
      parts.add(small(file));
    }
    return String.join(separator, parts);
  }

  /** A JSON document's first elements, or any other file's first lines. */
  private static String small(Path file) throws IOException {
    List<String> lines = text(file).lines().toList();
    if (!file.toString().contains(".json") || (lines.size() > 1 && lines.get(0).endsWith("}"))) {
      return lines.stream().limit(ROWS).collect(joining("\n", "", "\n"));
    }
    JsonNode document = JSON.readTree(String.join("\n", lines));
    shrink(document);
    return document + "\n";
  }

  private static void shrink(JsonNode node) {
    while (node instanceof ArrayNode array && array.size() > ELEMENTS) {
      array.remove(array.size() - 1);
    }
    node.forEach(Seeds::shrink);
  }

  private static List<Path> files(Path folder, String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> folder.relativize(file).toString().matches(pattern))
          .filter(Files::isRegularFile)
          .sorted()
          .toList();
    }
  }

  private static String text(Path file) throws IOException {
    try (InputStream in = Gzip.unzipped(Files.newInputStream(file))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static void save(String target, String seed) throws IOException {
    save(target, seed.getBytes(UTF_8));
  }

  private static void save(String target, byte[] seed) throws IOException {
    Path corpus = Files.createDirectories(Path.of(target + "Fuzzer"));
    Files.write(corpus.resolve("seed-%08x".formatted(Arrays.hashCode(seed))), seed);
  }
}
