package io.fleetwatch.producers.aws;

import io.fleetwatch.producers.failures.FailureReason;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkClient;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.applicationautoscaling.ApplicationAutoScalingClient;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.ecs.EcsClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sagemaker.SageMakerClient;
import software.amazon.awssdk.services.sagemakerruntime.SageMakerRuntimeClient;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/**
 * The clients for one {@link AwsAccess}. Each is made on first use, shared, and closed with this.
 * Safe for many threads.
 */
public final class AwsClients implements AutoCloseable {
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  /** SageMaker lets a streamed reply run for eight minutes. */
  private static final Duration INFERENCE_TIMEOUT = Duration.ofMinutes(8);

  private static final int CONNECTIONS = 256;
  private static final Set<String> LOOPBACK = Set.of("127.0.0.1", "localhost", "[::1]");

  private final AwsAccess access;
  private final List<ExecutionInterceptor> interceptors;
  private final Region region;
  private final SdkHttpClient http;
  private final RenewableCredentials own;
  private final RenewableCredentials effective;
  private final Map<String, SdkClient> clients = new HashMap<>();

  /**
   * Makes no call to AWS.
   *
   * @throws IllegalArgumentException if no region is given and the environment names none
   */
  public AwsClients(AwsAccess access) {
    this(access, List.of());
  }

  private AwsClients(AwsAccess access, List<ExecutionInterceptor> interceptors) {
    this.access = access;
    this.interceptors = interceptors;
    this.region = access.region() == null ? defaultRegion() : Region.of(access.region());
    this.http = httpClient(access);
    this.own = new RenewableCredentials(this::ownCredentials);
    this.effective = access.roleArn() == null ? own : new RenewableCredentials(this::assumedRole);
  }

  /** As the constructor, with each action that describes or lists held to a pace. */
  public static AwsClients paced(AwsAccess access, int callsPerSecond) {
    return new AwsClients(access, List.of(new CallPacer(callsPerSecond)));
  }

  public String region() {
    return region.id();
  }

  public ApplicationAutoScalingClient applicationAutoScaling() {
    return shared(
        ApplicationAutoScalingClient.class, () -> build(ApplicationAutoScalingClient.builder()));
  }

  public AutoScalingClient autoScaling() {
    return shared(AutoScalingClient.class, () -> build(AutoScalingClient.builder()));
  }

  public CloudWatchClient cloudWatch() {
    return shared(CloudWatchClient.class, () -> build(CloudWatchClient.builder()));
  }

  public EcsClient ecs() {
    return shared(EcsClient.class, () -> build(EcsClient.builder()));
  }

  public S3Client s3() {
    return shared(
        S3Client.class, () -> build(S3Client.builder().forcePathStyle(access.endpoint() != null)));
  }

  public SageMakerClient sageMaker() {
    return shared(SageMakerClient.class, () -> build(SageMakerClient.builder()));
  }

  /** Never retries, since a second try would be a second request to the model. */
  public SageMakerRuntimeClient sageMakerRuntime() {
    ClientOverrideConfiguration.Builder once =
        overrides().apiCallTimeout(INFERENCE_TIMEOUT).retryStrategy(AwsRetryStrategy.doNotRetry());
    return shared(
        SageMakerRuntimeClient.class,
        () -> build(SageMakerRuntimeClient.builder(), effective, once));
  }

  @Override
  public void close() {
    effective.renew();
    own.renew();
    synchronized (clients) {
      clients.values().forEach(SdkClient::close);
      clients.clear();
    }
    http.close();
  }

  private <C extends SdkClient> C shared(Class<C> type, Supplier<C> make) {
    synchronized (clients) {
      return type.cast(clients.computeIfAbsent(type.getName(), name -> make.get()));
    }
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(B builder) {
    return build(builder, effective, overrides());
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
      B builder, AwsCredentialsProvider credentials, ClientOverrideConfiguration.Builder settings) {
    if (access.endpoint() != null) {
      builder.endpointOverride(access.endpoint());
    }
    return builder
        .region(region)
        .credentialsProvider(credentials)
        // The "auto" mode, which the environment could select, asks the metadata service.
        .defaultsMode(DefaultsMode.STANDARD)
        .httpClient(http)
        .overrideConfiguration(settings.build())
        .build();
  }

  private ClientOverrideConfiguration.Builder overrides() {
    ClientOverrideConfiguration.Builder settings =
        ClientOverrideConfiguration.builder()
            .apiCallTimeout(CALL_TIMEOUT)
            .retryStrategy(AwsRetryStrategy.standardRetryStrategy())
            .executionInterceptors(interceptors)
            .addExecutionInterceptor(new RenewOnExpiry());
    return access.credentials() == null
        ? settings
        : settings.defaultProfileFile(ProfileFile.aggregator().build());
  }

  private AwsCredentialsProvider ownCredentials() {
    AwsCredentials given = access.credentials();
    return given == null
        ? DefaultCredentialsProvider.builder().build()
        : StaticCredentialsProvider.create(given);
  }

  private AwsCredentialsProvider assumedRole() {
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(shared(StsClient.class, () -> build(StsClient.builder(), own, overrides())))
        .refreshRequest(
            role ->
                role.roleArn(access.roleArn())
                    .externalId(access.externalId())
                    .roleSessionName("fleetwatch"))
        .build();
  }

  private static SdkHttpClient httpClient(AwsAccess access) {
    URI endpoint = access.endpoint();
    boolean proxied = endpoint == null || !LOOPBACK.contains(String.valueOf(endpoint.getHost()));
    return ApacheHttpClient.builder()
        .maxConnections(CONNECTIONS)
        .connectionTimeout(Duration.ofSeconds(5))
        // A model may think for a minute before its first byte.
        .socketTimeout(Duration.ofSeconds(70))
        .proxyConfiguration(
            ProxyConfiguration.builder()
                .useSystemPropertyValues(proxied)
                .useEnvironmentVariableValues(proxied)
                .build())
        .build();
  }

  private static Region defaultRegion() {
    try {
      return DefaultAwsRegionProviderChain.builder().build().getRegion();
    } catch (SdkClientException e) {
      throw new IllegalArgumentException(
          "No AWS region is given and the environment names none. Give one, or set AWS_REGION", e);
    }
  }

  /** A provider trusts its own idea of expiry; AWS may know better, or a file may have changed. */
  private final class RenewOnExpiry implements ExecutionInterceptor {
    @Override
    public void onExecutionFailure(Context.FailedExecution failed, ExecutionAttributes attributes) {
      if (AwsFailure.of(failed.exception()) == FailureReason.CREDENTIALS) {
        own.renew();
        effective.renew();
      }
    }
  }
}
