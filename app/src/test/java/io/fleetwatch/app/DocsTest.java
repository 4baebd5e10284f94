package io.fleetwatch.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fleetwatch.app.cli.Commands;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.schemas.alerts.AlertKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Holds the manual to the product. */
class DocsTest {
  private static final Path README = Path.of("../README.md");
  private static final Path DOCS = Path.of("../docs");
  private static final Path RUNBOOK = DOCS.resolve("runbook.md");

  /** The variables that the examples use. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "FLEETWATCH_TOKEN", "0123456789abcdef0123456789abcdef",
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
    return Commands.parser().getSubcommands().keySet().stream();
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

    assertThatCode(() -> Commands.parser().parseArgs(arguments))
        .as("%s", line)
        .doesNotThrowAnyException();
  }

  /** {@code OTHER} is only how an older reader sees a newer kind. */
  @ParameterizedTest
  @EnumSource(value = AlertKind.class, mode = EnumSource.Mode.EXCLUDE, names = "OTHER")
  void theRunbookSaysWhenEveryAlertEnds(AlertKind kind) throws IOException {
    String runbook = Files.readString(RUNBOOK);

    assertThat(section(runbook, "Fleetwatch" + kind.name().replace("_", ""))).contains("**Ends**");
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandIsListedAndItsHelpExplainsEveryFlag(String name) throws IOException {
    assertThat(DOCS.resolve("reference/configuration.md")).content().contains("`" + name + "`");

    assertExplained(Commands.parser().getSubcommands().get(name));
  }

  @ParameterizedTest
  @MethodSource("guides")
  void aGuideIsShort(Path guide) throws IOException {
    assertThat(words(List.of(guide))).as("%s", guide).isLessThan(800);
  }

  @Test
  void theGuidesAndTheRunbookAreShortTogether() throws IOException {
    assertThat(words(guides()) + words(List.of(RUNBOOK))).isLessThan(7_000);
  }

  @Test
  void theWholeManualIsShort() throws IOException {
    assertThat(words(pagesIn(DOCS)) + words(List.of(README))).isLessThan(20_000);
  }

  /** As {@code wc -w} counts them, with code and the bars of tables. */
  private static int words(List<Path> pages) throws IOException {
    int words = 0;
    for (Path page : pages) {
      words += all("(\\S+)", Files.readString(page)).size();
    }
    return words;
  }

  private static void assertExplained(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    String help = command.getUsageMessage(Ansi.OFF);

    assertThat(help).as(spec.qualifiedName()).contains("Exit codes:");
    assertThat(spec.usageMessage().description())
        .as(spec.qualifiedName())
        .isNotEmpty()
        .isNotEqualTo(spec.root().usageMessage().description());
    assertThat(spec.args())
        .filteredOn(argument -> !argument.hidden())
        .allSatisfy(argument -> assertThat(String.join("", argument.description())).isNotBlank());
    assertThat(all("(--[\\w-]+)", help)).containsAll(flags(spec).toList());
    command.getSubcommands().values().forEach(DocsTest::assertExplained);
  }

  private static Stream<String> flags(CommandSpec command) {
    return command.options().stream()
        .filter(option -> !option.hidden())
        .map(OptionSpec::longestName);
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
