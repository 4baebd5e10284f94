package io.fleetwatch.producers.aws;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** A provider that can be told to forget what it has cached. */
final class RenewableCredentials implements AwsCredentialsProvider {
  private final Supplier<AwsCredentialsProvider> source;
  private final AtomicReference<@Nullable AwsCredentialsProvider> current = new AtomicReference<>();

  RenewableCredentials(Supplier<AwsCredentialsProvider> source) {
    this.source = source;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return provider().resolveCredentials();
  }

  /** The next call gets its credentials afresh. */
  void renew() {
    if (current.getAndSet(null) instanceof SdkAutoCloseable old) {
      old.close();
    }
  }

  private synchronized AwsCredentialsProvider provider() {
    AwsCredentialsProvider provider = current.get();
    if (provider == null) {
      provider = source.get();
      current.set(provider);
    }
    return provider;
  }
}
