package io.fleetwatch.producers.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sagemakerruntime.model.InvokeEndpointRequest;
import software.amazon.awssdk.services.sagemakerruntime.model.ModelErrorException;

/** A SageMaker endpoint whose container takes OpenAI's chat shape. It never names the instance. */
public final class SageMakerTarget implements Target {
  /** Without a variant or an inference component, SageMaker routes as it does for any caller. */
  public record Endpoint(String name, @Nullable String variant, @Nullable String component) {}

  private final Endpoint endpoint;
  private final AwsClients aws;

  public SageMakerTarget(Endpoint endpoint, AwsAccess access) {
    this.endpoint = endpoint;
    this.aws = new AwsClients(access);
  }

  @Override
  public String name() {
    return "SageMaker endpoint " + endpoint.name() + " in " + aws.region();
  }

  @Override
  public boolean chat() {
    return true;
  }

  @Override
  public Optional<Reply> models(Duration timeout) {
    return Optional.empty();
  }

  @Override
  public Reply generate(byte[] request, Duration timeout, Runnable sent) throws IOException {
    // The SDK does not say when it has written a request.
    sent.run();
    InvokeEndpointRequest invocation =
        InvokeEndpointRequest.builder()
            .endpointName(endpoint.name())
            .targetVariant(endpoint.variant())
            .inferenceComponentName(endpoint.component())
            .contentType("application/json")
            .accept("application/json")
            .body(SdkBytes.fromByteArray(request))
            .overrideConfiguration(call -> call.apiCallTimeout(timeout))
            .build();
    try {
      return new Reply(
          200, aws.sageMakerRuntime().invokeEndpoint(invocation).body().asByteArray(), null);
    } catch (ModelErrorException e) {
      // SageMaker wraps the container's own answer in a 424.
      Integer original = e.originalStatusCode();
      String message =
          Objects.requireNonNullElse(e.originalMessage(), String.valueOf(e.getMessage()));
      return new Reply(
          original == null || original < 400 ? 502 : original, message.getBytes(UTF_8), null);
    } catch (SdkException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    aws.close();
  }
}
