package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Durations;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line, and how its failures are reported. */
@Command(
    name = "fleetwatch",
    description = "Watches LLM fleets for late scaling decisions and leaking samplers.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Commands.Version.class,
    usageHelpWidth = 100,
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Fine.",
      "1:A finding, such as a violation or a failed check. It outranks bad lines in the same run.",
      "2:Bad input or usage.",
      "3:Inconclusive.",
      "4:The job could not be done, as when a source, a receiver or the cluster refuses."
    })
public final class Commands {
  private static final List<Class<?>> ALL =
      List.of(
          DemoCommand.class,
          ServeCommand.class,
          CheckCommand.class,
          ProbeCommand.class,
          RunsCommand.class,
          ReportCommand.class,
          ReplayCommand.class,
          StudyCommand.class,
          ExportCommand.class,
          ImportCommand.class,
          TailCommand.class,
          AlertsCommand.class,
          SilencesCommand.class,
          DeadLettersCommand.class,
          SetupCommand.class,
          DoctorCommand.class);

  private Commands() {}

  /**
   * The parser for these arguments. Reading a command's options takes a while, so it has only the
   * command that they name, or else all.
   */
  public static CommandLine parser(String... args) {
    List<Class<?>> named =
        ALL.stream()
            .filter(
                type -> args.length > 0 && type.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    CommandLine line = new CommandLine(new Commands());
    (named.isEmpty() ? ALL : named).forEach(line::addSubcommand);
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, converter(Durations::parse))
        .registerConverter(ListenAddress.class, converter(ListenAddress::parse));
  }

  /**
   * Runs a command and returns its exit code. Results go to {@code out}, the rest to {@code err}.
   */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine line =
        parser(args)
            .setOut(out)
            .setErr(err)
            .setParameterExceptionHandler((e, given) -> misused(e))
            .setExecutionExceptionHandler((e, command, parsed) -> failed(e, err));
    try {
      return line.execute(args);
    } catch (VirtualMachineError | LinkageError e) {
      // Left to the JVM, this would exit with 1, which means a finding.
      return failed(e, err);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static int misused(ParameterException e) {
    CommandLine command = e.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(Terminal.lines(String.valueOf(e.getMessage())));
    if (!command.getSubcommands().isEmpty() && !(e instanceof UnmatchedArgumentException)) {
      command.usage(err);
    } else if (!UnmatchedArgumentException.printSuggestions(e, err)) {
      err.println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    }
    return Exit.BAD_INPUT;
  }

  private static int failed(Throwable e, PrintWriter err) {
    if (e instanceof UserError) {
      err.println("fleetwatch: " + Terminal.lines(String.valueOf(e.getMessage())));
      return Exit.BAD_INPUT;
    }
    err.println("fleetwatch: " + Terminal.lines(Failures.describe(e)));
    if (!(e instanceof KafkaException
        || e instanceof IOException
        || e instanceof UncheckedIOException)) {
      e.printStackTrace(err);
    }
    return Exit.FAILED;
  }

  private static <T> ITypeConverter<T> converter(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException("'" + text + "' " + e.getMessage());
      }
    };
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Commands.class.getPackage().getImplementationVersion();
      return new String[] {"fleetwatch " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
