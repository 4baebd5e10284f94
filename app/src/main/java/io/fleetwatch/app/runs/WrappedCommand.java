package io.fleetwatch.app.runs;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A load test on this process's terminal. From its creation until it is closed, a signal stops the
 * command and holds the JVM, so that the caller can finish what it began.
 */
public final class WrappedCommand implements AutoCloseable {
  /** Ctrl-C reaches the command too, and it may want to print a summary before it is told again. */
  private static final Duration OWN_EXIT = Duration.ofSeconds(2);

  private static final Duration TERM = Duration.ofSeconds(10);
  private static final Duration LOOK = Duration.ofMillis(250);
  private static final long LAST_STEP_MINUTES = 3;

  private final List<String> command;
  private final Thread hook = new Thread(this::holdTheJvm, "end-run");
  private final CountDownLatch closed = new CountDownLatch(1);

  /** Kept up while the command runs, since its children can't be found once it has exited. */
  private final Set<ProcessHandle> family = new LinkedHashSet<>();

  private volatile boolean signalled;

  public WrappedCommand(List<String> command) {
    this.command = command;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /**
   * Returns the command's exit code.
   *
   * @throws IOException if the command can't be started
   */
  public int run(Map<String, String> environment) throws IOException {
    if (signalled) {
      throw new IOException("Interrupted before the command began");
    }
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    builder.environment().putAll(environment);
    Process process = builder.start();
    family.add(process.toHandle());
    while (process.isAlive() && !signalled) {
      pause();
      updateFamily();
    }
    stopIfSignalled();
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    try {
      // Ctrl-C can end the command before this JVM has heard of it.
      stopIfSignalled();
    } finally {
      closed.countDown();
    }
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException expected) {
      // The hook is already running, and the JVM exits with the signal's code.
    }
  }

  /** A script's children would otherwise go on sending load after the run's end. */
  private void stopIfSignalled() {
    if (signalled && !endsWithin(OWN_EXIT)) {
      family.forEach(ProcessHandle::destroy);
      if (!endsWithin(TERM)) {
        family.forEach(ProcessHandle::destroyForcibly);
        family.clear();
      }
    }
  }

  private boolean endsWithin(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    updateFamily();
    while (!family.isEmpty() && System.nanoTime() - deadline < 0) {
      pause();
      updateFamily();
    }
    return family.isEmpty();
  }

  /** Each search reads the whole process table, so only the command and orphans start one. */
  private void updateFamily() {
    family.removeIf(member -> !member.isAlive());
    Set<ProcessHandle> found = new HashSet<>();
    for (ProcessHandle member : family) {
      if (member.parent().filter(family::contains).isEmpty()) {
        member.descendants().forEach(found::add);
      }
    }
    family.addAll(found);
  }

  private static void pause() {
    LockSupport.parkNanos(LOOK.toNanos());
  }

  private void holdTheJvm() {
    signalled = true;
    try {
      var unused = closed.await(LAST_STEP_MINUTES, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
