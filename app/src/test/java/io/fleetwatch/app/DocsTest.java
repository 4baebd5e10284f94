package io.fleetwatch.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fleetwatch.app.cli.Commands;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.Durations;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.schemas.alerts.AlertKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Holds the manual to the product. */
class DocsTest {
  private static final Path README = Path.of("../README.md");
  private static final Path DOCS = Path.of("../docs");
  private static final Path COMMANDS = DOCS.resolve("reference/commands.md");

  /** The variables that the examples use. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "REGISTRY_LOGIN", "a:b",
          "REGISTRY_TOKEN", "t",
          "FLEETWATCH_TOKEN", "0123456789abcdef0123456789abcdef",
          "KAFKA_PASSWORD", "p",
          "PLUGIN_FOLDER", ".",
          "WEBHOOK_SECRET", "0123456789abcdef0123456789abcdef",
          "SLACK_WEBHOOK", "https://slack.example/x");

  record Example(Path page, String text) {}

  static List<Path> pages() throws IOException {
    return Stream.of(List.of(README), pagesIn(DOCS), pagesIn(Path.of("../deploy")))
        .flatMap(List::stream)
        .toList();
  }

  static List<Path> guides() throws IOException {
    return pagesIn(DOCS.resolve("guides"));
  }

  static Stream<Example> configurations() throws IOException {
    return blocks("yaml");
  }

  /** Each command up to its comment, pipe or redirection, without the program's name. */
  static Stream<Example> commandLines() throws IOException {
    String command = "(?m)^(?:\\$ )?(?:\\S*/)?fleetwatch (.*?)(?: +[#|>].*)?$";
    return blocks("sh|console")
        .flatMap(
            block ->
                all(command, block.text().replace("\\\n", " ")).stream()
                    .map(line -> new Example(block.page(), line)));
  }

  static Stream<String> commands() {
    return parser().getSubcommands().keySet().stream();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    for (String link : links(page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);

      assertThat(target).as("%s in %s", link, page).exists();
      if (parts.length > 1) {
        assertThat(all("(?m)^#+ (.*)$", Files.readString(target)))
            .map(DocsTest::anchor)
            .as("%s in %s", link, page)
            .contains(parts[1]);
      }
    }
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    assertThat(links(README))
        .map(link -> README.resolveSibling(link.split("#", 2)[0]))
        .containsAll(pagesIn(DOCS));
  }

  @ParameterizedTest
  @MethodSource("configurations")
  void everyConfigurationIsValid(Example yaml) {
    assertThatCode(() -> ConfigFile.parse(yaml.text(), ENVIRONMENT))
        .as("%s", yaml)
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @MethodSource("commandLines")
  void everyCommandLineParses(Example line) {
    String[] arguments =
        all("(\"[^\"]*\"|'[^']*'|\\S+)", line.text()).stream()
            .map(word -> word.replaceAll("^[\"']|[\"']$", ""))
            .toArray(String[]::new);

    assertThatCode(() -> parser().parseArgs(arguments)).as("%s", line).doesNotThrowAnyException();
  }

  /** {@code OTHER} is only how an older reader sees a newer kind. */
  @ParameterizedTest
  @EnumSource(value = AlertKind.class, mode = EnumSource.Mode.EXCLUDE, names = "OTHER")
  void theRunbookSaysWhenEveryAlertEnds(AlertKind kind) throws IOException {
    String runbook = Files.readString(DOCS.resolve("runbook.md"));

    assertThat(section(runbook, "Fleetwatch" + kind.name().replace("_", ""))).contains("**Ends**");
  }

  /**
   * A flag stands in its command's section, or in a section of shared flags that is linked there.
   */
  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandAndFlagIsInTheReference(String name) throws IOException {
    String reference = Files.readString(COMMANDS);
    StringBuilder text = new StringBuilder(section(reference, "`" + name + "`"));
    for (String shared : all("]\\(#([\\w-]+-flags)\\)", text.toString())) {
      text.append(section(reference, shared.replace('-', ' ')));
    }
    CommandLine command = parser().getSubcommands().get(name);

    assertThat(all("`" + name + " ([a-z-]+)", text.toString()))
        .containsAll(command.getSubcommands().keySet());
    assertThat(all("`(--[\\w-]+)", text.toString())).as(name).containsAll(flags(command).toList());
  }

  @ParameterizedTest
  @MethodSource("guides")
  void aGuideIsShort(Path guide) throws IOException {
    assertThat(all("(\\S+)", Files.readString(guide)).size()).as("%s", guide).isLessThan(800);
  }

  private static CommandLine parser() {
    return new CommandLine(Commands.class)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Durations::parse)
        .registerConverter(ListenAddress.class, ListenAddress::parse);
  }

  private static Stream<String> flags(CommandLine command) {
    return Stream.concat(
        command.getCommandSpec().options().stream()
            .filter(option -> !option.usageHelp() && !option.versionHelp() && !option.hidden())
            .map(OptionSpec::longestName),
        command.getSubcommands().values().stream().flatMap(DocsTest::flags));
  }

  private static List<Path> pagesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".md")).sorted().toList();
    }
  }

  private static Stream<Example> blocks(String languages) throws IOException {
    Stream.Builder<Example> blocks = Stream.builder();
    for (Path page : pages()) {
      for (String block :
          all("(?s)```(?:" + languages + ")\n(.*?)\n *```", Files.readString(page))) {
        blocks.add(new Example(page, block.stripIndent()));
      }
    }
    return blocks.build();
  }

  private static List<String> links(Path page) throws IOException {
    return all("]\\((?!https?:)([^)\\s]+)\\)", Files.readString(page));
  }

  private static String section(String page, String heading) {
    List<String> found = all("(?ims)^##+ " + Pattern.quote(heading) + "$(.*?)(?=^##|\\z)", page);
    assertThat(found).as("sections headed %s", heading).hasSize(1);
    return found.get(0);
  }

  private static List<String> all(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }
}
