package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.probe.ReleaseGate.Checks;
import io.fleetwatch.producers.probe.ReleaseFile;
import io.fleetwatch.producers.probe.WaveFile;
import io.fleetwatch.streams.drift.DriftRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The files that {@code probe} reads and writes. All are checked before any request is sent. */
final class ProbeFileOptions {
  private interface Reader<T> {
    T read(Path file, boolean chat) throws IOException;
  }

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description =
          "Record the server's answers to fixed prompts, as logprobs and hashes of tokens, unless it"
              + " fails. Of several targets, the first is saved and the rest are compared with it.")
  private @Nullable Path save;

  @Option(
      names = "--against",
      paramLabel = "FILE",
      description = "Fail if the server computes something else than the one that --save recorded.")
  private @Nullable Path against;

  @Option(
      names = "--compare-only",
      description = "With --save or --against, send no load and look for no leak.")
  private boolean compareOnly;

  @Option(
      names = "--least-effect",
      paramLabel = "NATS",
      description =
          "The least distance that counts as drift, from 0.001 to 3. Default: ${DEFAULT-VALUE}.")
  private double leastEffect = DriftRule.DEFAULT_LEAST_EFFECT;

  @Option(
      names = "--save-wave",
      paramLabel = "FILE",
      description =
          "Where to keep the smallest wave that repeats a leak. Default: a temporary file.")
  private @Nullable Path saveWave;

  @Option(
      names = "--replay",
      paramLabel = "FILE",
      description = "Send that wave --waves times, in place of the usual load.")
  private @Nullable Path replay;

  boolean replays() {
    return replay != null;
  }

  Checks checks(boolean chat) {
    if (compareOnly && (replay != null || (save == null && against == null))) {
      throw new UserError("--compare-only goes with --save or --against, and not with --replay.");
    }
    if (!DriftRule.isLeastEffect(leastEffect)) {
      throw new UserError(
          "--least-effect must be from %s to %s (got %s)."
              .formatted(DriftRule.MIN_LEAST_EFFECT, DriftRule.MAX_LEAST_EFFECT, leastEffect));
    }
    return new Checks(
        !compareOnly,
        read("--replay", replay, chat, WaveFile::read),
        read("--against", against, chat, ReleaseFile::read),
        new DriftRule(leastEffect),
        writable("--save", save),
        writable("--save-wave", saveWave));
  }

  private static <T> @Nullable T read(
      String option, @Nullable Path file, boolean chat, Reader<T> reader) {
    if (file == null) {
      return null;
    }
    if (Files.isDirectory(file) || !Files.isReadable(file)) {
      throw new UserError("%s: %s is not a file that can be read.".formatted(option, file));
    }
    try {
      return reader.read(file, chat);
    } catch (IOException e) {
      throw new UserError("%s: can't use %s: %s.".formatted(option, file, e.getMessage()), e);
    }
  }

  /** The file is replaced by a rename, which must not swallow a link or a device. */
  private static @Nullable Path writable(String option, @Nullable Path file) {
    if (file == null) {
      return null;
    }
    try {
      Path real = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
      Path folder = real.getParent();
      if (folder == null
          || !Files.isDirectory(folder)
          || !Files.isWritable(folder)
          || (Files.exists(real) && !Files.isRegularFile(real))) {
        throw new UserError(
            "%s: %s must be a plain file, in a folder that exists and can be written to."
                .formatted(option, file));
      }
      return Files.isSymbolicLink(file) ? real : file;
    } catch (IOException e) {
      throw new UserError("%s: can't use %s: %s.".formatted(option, file, e.getMessage()), e);
    }
  }
}
