package io.fleetwatch.producers.aws;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

/**
 * Spaces out the calls to each action that describes or lists, retries and further pages included.
 * AWS limits those for the whole account, so a burst would throttle its other tools too.
 */
final class CallPacer implements ExecutionInterceptor {
  private final long gapNanos;
  private final Map<String, Long> lastTurns = new ConcurrentHashMap<>();

  CallPacer(int callsPerSecond) {
    this.gapNanos = TimeUnit.SECONDS.toNanos(1) / callsPerSecond;
  }

  @Override
  public void beforeTransmission(Context.BeforeTransmission call, ExecutionAttributes attributes) {
    String action = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
    if (!action.startsWith("Describe") && !action.startsWith("List")) {
      return;
    }
    long now = System.nanoTime();
    long turn =
        lastTurns.merge(
            attributes.getAttribute(SdkExecutionAttribute.SERVICE_NAME) + ":" + action,
            now,
            (last, unused) -> now + Math.max(0, last + gapNanos - now));
    try {
      TimeUnit.NANOSECONDS.sleep(turn - now);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw AbortedException.create("Stopped while waiting to call " + action, e);
    }
  }
}
