package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.DeploymentConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Any configuration is read, or refused with its problems. */
public final class ConfigFuzzer {
  /** These make the reader open a file or load a class that the input names. */
  private static final Pattern REACHES_OUT = Pattern.compile("provider|ca_file|store\\.location");

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  private ConfigFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String yaml = new String(bytes, UTF_8);
    if (REACHES_OUT.matcher(yaml).find()) {
      return;
    }
    Map<String, String> environment = new HashMap<>();
    VARIABLE
        .matcher(yaml)
        .results()
        .forEach(use -> environment.put(use.group(1), "http://127.0.0.1:9"));
    environment.remove("UNSET");
    try {
      Config config = ConfigFile.parse(yaml, environment);
      require(
          config.deployments().stream().map(DeploymentConfig::name).distinct().count()
              == config.deployments().size(),
          "no two deployments share a name");
    } catch (UserError e) {
      String message = String.valueOf(e.getMessage());
      require(message.lines().count() > 1, "a refusal lists its problems");
      Invariants.checkRefusal(message);
    }
  }
}
