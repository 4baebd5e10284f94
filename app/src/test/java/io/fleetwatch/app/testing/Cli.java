package io.fleetwatch.app.testing;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.Main;
import io.fleetwatch.app.cli.Commands;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;

/** The result of running the fleetwatch command in this JVM. */
public record Cli(int code, String out, String err) {
  public static Cli run(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        Commands.run(
            new PrintWriter(out),
            new PrintWriter(err),
            Arrays.stream(args).map(Object::toString).toArray(String[]::new));
    return new Cli(code, out.toString(), err.toString());
  }

  public List<JsonNode> jsonLines() {
    return out.lines().map(Http::parse).toList();
  }

  /** The fleetwatch command in a JVM of its own. */
  public static Child spawn(Object... args) {
    return Child.java(List.of("-Xmx768m"), Main.class, args);
  }
}
