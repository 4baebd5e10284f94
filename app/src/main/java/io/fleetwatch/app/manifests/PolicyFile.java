package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.producers.text.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The one policy in a file of YAML or JSON, which may hold other documents too. */
public final class PolicyFile {
  private static final int MOST_BYTES = 2 << 20;

  private final String name;
  private final String source;
  private final PolicyFormat format;
  private final ObjectNode document;

  private PolicyFile(String name, String source, PolicyFormat format, ObjectNode document) {
    this.name = name;
    this.source = source;
    this.format = format;
    this.document = document;
  }

  /** Each is named after its file, or by its whole path if two would share a name. */
  public static List<PolicyFile> read(List<Path> files) {
    List<Path> distinct = files.stream().distinct().toList();
    boolean unique = distinct.stream().map(PolicyFile::stem).distinct().count() == distinct.size();
    return distinct.stream()
        .map(file -> read(file, unique ? stem(file) : file.toString()))
        .toList();
  }

  public Candidate candidate(PolicyContext context) {
    List<String> problems = new ArrayList<>();
    Section root = new Section("", document, problems);
    Candidate candidate = format.read(name, root, context);
    root.reportUnknownKeys();
    if (candidate.model().min() > candidate.model().max()) {
      problems.add("the minimum count is above the maximum");
    }
    if (!problems.isEmpty()) {
      throw new UserError(source + " can't be replayed:\n  " + String.join("\n  ", problems));
    }
    return candidate;
  }

  /** Only a file that has given a candidate is sure to have the shape that an edit needs. */
  PolicyFile with(Knob knob, String text, BigDecimal value) {
    ObjectNode edited = document.deepCopy();
    if (!format.set(edited, knob, value)) {
      throw new UserError("%s has no %s to vary.".formatted(source, knob.word()));
    }
    String setting = " " + knob.word() + "=" + text;
    return new PolicyFile(name + setting, source + setting, format, edited);
  }

  private static PolicyFile read(Path file, String name) {
    List<JsonNode> documents =
        documents(file).stream()
            .flatMap(
                d -> d.has("kind") && d.has("items") ? d.get("items").valueStream() : Stream.of(d))
            .filter(JsonNode::isObject)
            .toList();
    List<PolicyFile> found = new ArrayList<>();
    for (JsonNode document : documents) {
      String kind = document.path("kind").asText();
      if (kind.equals("HorizontalPodAutoscaler") || kind.equals("ScaledObject")) {
        PolicyFormat format = kind.equals("ScaledObject") ? new KedaManifest() : new HpaManifest();
        found.add(new PolicyFile(name, file.toString(), format, (ObjectNode) document));
      }
    }
    if (found.isEmpty()) {
      AwsDocuments.joined(file, documents)
          .ifPresent(
              all -> found.add(new PolicyFile(name, file.toString(), new AwsPolicies(), all)));
    }
    if (found.size() != 1) {
      throw new UserError(
          found.isEmpty()
              ? "%s holds no HorizontalPodAutoscaler, no KEDA ScaledObject and no AWS scaling policy."
                  .formatted(file)
              : "%s holds %d autoscalers. Give each a file of its own."
                  .formatted(file, found.size()));
    }
    return found.get(0);
  }

  private static List<JsonNode> documents(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new UserError(file + " is over 2 MiB, which is too large for a policy.");
      }
      StringWriter text = new StringWriter();
      TextInput.reader(bytes).transferTo(text);
      // JSON is not quite YAML: it may be indented with tabs, and its documents need no dashes.
      boolean isJson = text.toString().matches("(?s)\\s*\\{\\s*\".*");
      try (MappingIterator<JsonNode> each =
          (isJson ? new ObjectMapper() : new YAMLMapper())
              .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
              .readerFor(JsonNode.class)
              .readValues(text.toString())) {
        return each.readAll();
      }
    } catch (NoSuchFileException e) {
      throw new UserError("There is no policy file " + file + ".", e);
    } catch (JsonProcessingException e) {
      // The parser's message may quote the file, which may hold a Secret too.
      JsonLocation at = e.getLocation();
      throw new UserError(
          "%s%s is not valid YAML or JSON, or repeats a key. Render a Helm template first."
              .formatted(file, at == null ? "" : " near line " + at.getLineNr()),
          e);
    } catch (IOException e) {
      throw new UserError("Can't read " + file + ": " + e.getMessage(), e);
    }
  }

  private static String stem(Path file) {
    return String.valueOf(file.getFileName()).replaceFirst("(?<=.)\\.(ya?ml|json)$", "");
  }
}
