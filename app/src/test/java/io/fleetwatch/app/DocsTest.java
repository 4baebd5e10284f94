package io.fleetwatch.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.ConfigFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(Stream.of(Path.of("../README.md")), docs.filter(Files::isRegularFile))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    for (String link : all("]\\((?!https?:)([^)\\s]+)\\)", page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);

      assertThat(target).exists();
      if (parts.length > 1) {
        assertThat(all("(?m)^#+ (.*)$", target)).map(DocsTest::anchor).as(link).contains(parts[1]);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"../README.md", "../docs/configuration.md", "../docs/operations.md"})
  void everyConfigurationIsValid(Path page) throws IOException {
    Map<String, String> environment =
        Map.of(
            "REGISTRY_LOGIN",
            "a:b",
            "REGISTRY_TOKEN",
            "t",
            "KAFKA_PASSWORD",
            "p",
            "SLACK_WEBHOOK",
            "https://slack.example/x");

    assertThat(all("(?s)```yaml\n(.*?)```", page))
        .isNotEmpty()
        .allSatisfy(yaml -> ConfigFile.parse(yaml, environment));
  }

  private static List<String> all(String regex, Path page) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(page))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }
}
