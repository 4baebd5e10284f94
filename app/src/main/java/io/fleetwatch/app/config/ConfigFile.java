package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.UserError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the configuration, and reports all that is wrong with it at once. */
public final class ConfigFile {
  private ConfigFile() {}

  public static Config read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(file.toString(), in, System.getenv());
    } catch (NoSuchFileException e) {
      throw new UserError("There is no configuration file " + file, e);
    } catch (IOException e) {
      throw new UserError("Can't read " + file + ": " + e.getMessage(), e);
    }
  }

  public static Config parse(String yaml) {
    return parse(yaml, System.getenv());
  }

  public static Config parse(String yaml, Map<String, String> environment) {
    return read(
        "The configuration",
        new ByteArrayInputStream(yaml.getBytes(StandardCharsets.UTF_8)),
        environment);
  }

  private static Config read(String name, InputStream in, Map<String, String> environment) {
    List<String> problems = new ArrayList<>();
    JsonNode tree = new YamlTree(environment, problems).read(in);
    Section root = new Section("", tree, problems);
    Config config = Config.read(root);
    root.reportUnknownKeys();
    if (!problems.isEmpty()) {
      String count = problems.size() == 1 ? "a problem" : problems.size() + " problems";
      throw new UserError(name + " has " + count + ":\n  " + String.join("\n  ", problems));
    }
    return config;
  }
}
