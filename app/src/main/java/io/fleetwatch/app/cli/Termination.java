package io.fleetwatch.app.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets a long-running command finish in order on SIGTERM or Ctrl-C. */
final class Termination {
  private static final long PATIENCE_MINUTES = 10;

  private Termination() {}

  /**
   * Runs a job. A signal calls {@code stop} and then holds the JVM until the job has returned, and
   * a job that was asked to stop and did so cleanly exits with 0.
   */
  static void drainOnSignal(Runnable stop, Runnable job) {
    CompletableFuture<Integer> code = new CompletableFuture<>();
    Thread hook =
        new Thread(
            () -> {
              stop.run();
              Runtime.getRuntime()
                  .halt(
                      code.completeOnTimeout(Exit.FAILED, PATIENCE_MINUTES, TimeUnit.MINUTES)
                          .join());
            },
            "shutdown");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      job.run();
      code.complete(Exit.FINE);
    } finally {
      code.complete(Exit.FAILED);
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException expected) {
        // The hook is already running, and it ends the process.
      }
    }
  }
}
