package io.fleetwatch.app.embedded;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.apache.kafka.common.utils.internals.Exit;

/**
 * A broker that can't go on ends its JVM, and ours also holds the tap. This turns each such call
 * into a notice, on which the listener must stop the broker.
 */
final class KafkaExits {
  private static final Set<Runnable> LISTENERS = new CopyOnWriteArraySet<>();

  static {
    // Returning, rather than throwing, lets Kafka go on to close the files of a failed folder.
    Exit.Procedure notice = (code, message) -> LISTENERS.forEach(Runnable::run);
    Exit.setExitProcedure(notice);
    Exit.setHaltProcedure(notice);
  }

  private KafkaExits() {}

  static void listen(Runnable listener) {
    LISTENERS.add(listener);
  }

  static void forget(Runnable listener) {
    LISTENERS.remove(listener);
  }
}
