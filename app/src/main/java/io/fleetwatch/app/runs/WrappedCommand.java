package io.fleetwatch.app.runs;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A load test on this process's terminal, whose end is always followed by a last step. */
public final class WrappedCommand {
  /** Ctrl-C reaches the command too, and it may want to print a summary before it is told again. */
  private static final long OWN_EXIT_SECONDS = 2;

  private static final long TERM_SECONDS = 10;
  private static final long LAST_STEP_MINUTES = 3;

  private final ProcessBuilder builder;
  private final CountDownLatch finished = new CountDownLatch(1);
  private @Nullable Process process;
  private boolean interrupted;

  public WrappedCommand(List<String> command, Map<String, String> environment) {
    builder = new ProcessBuilder(command).inheritIO();
    builder.environment().putAll(environment);
  }

  /**
   * Returns the command's exit code. On a signal, the command is stopped, and the JVM waits for the
   * last step.
   *
   * @throws IOException if the command can't be started, after the last step has run
   */
  public int runThen(Runnable lastStep) throws IOException {
    Thread hook = new Thread(this::interrupt, "end-run");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      return start().onExit().join().exitValue();
    } finally {
      try {
        lastStep.run();
      } finally {
        finished.countDown();
      }
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException expected) {
        // The hook is already running, and the JVM exits with the signal's code.
      }
    }
  }

  private synchronized Process start() throws IOException {
    if (interrupted) {
      throw new IOException("Interrupted before the command began");
    }
    process = builder.start();
    return process;
  }

  private synchronized @Nullable Process claim() {
    interrupted = true;
    return process;
  }

  private void interrupt() {
    try {
      Process running = claim();
      if (running != null && !running.waitFor(OWN_EXIT_SECONDS, TimeUnit.SECONDS)) {
        // A script's children would otherwise go on sending load after the run's end.
        List<ProcessHandle> family =
            Stream.concat(Stream.of(running.toHandle()), running.descendants()).toList();
        family.forEach(ProcessHandle::destroy);
        if (!running.waitFor(TERM_SECONDS, TimeUnit.SECONDS)) {
          family.forEach(ProcessHandle::destroyForcibly);
        }
      }
      var unused = finished.await(LAST_STEP_MINUTES, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
