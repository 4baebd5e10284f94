package io.fleetwatch.schemas;

import io.fleetwatch.schemas.registry.RegistryException;
import java.io.IOException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;

/** Tells trouble with Kafka or the registry from a fault in a record or in our own code. */
public final class Outages {
  private Outages() {}

  /**
   * Whether a failure to read a record is the registry's, as our own serde or a plug-in reports it.
   * The record must then be read again, even if the registry refuses us until someone steps in.
   */
  public static boolean isOutage(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RegistryException
          || (cause instanceof IOException && cause.getClass().getName().startsWith("java.net."))) {
        return true;
      }
    }
    return false;
  }

  /** Whether Kafka or the registry is away, as opposed to refusing us. */
  public static boolean isTemporary(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RegistryException registry) {
        return registry.isTemporary();
      }
      // Brokers that start along with us are at first too few, or have no names in DNS.
      if (cause instanceof RetriableException
          || cause instanceof InvalidReplicationFactorException
          || (cause instanceof ConfigException
              && String.valueOf(cause.getMessage()).contains("No resolvable bootstrap"))) {
        return true;
      }
    }
    return isOutage(failure);
  }

  /**
   * Whether the broker gave up on our transaction, as it does when a pause or a slow network
   * outlasts the timeout. A new producer can do the work again.
   */
  public static boolean isLostTransaction(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof InvalidTxnStateException
          || cause instanceof TransactionAbortableException
          || (cause instanceof ApplicationRecoverableException
              && !(cause instanceof FencedInstanceIdException))) {
        return true;
      }
    }
    return false;
  }
}
