package io.fleetwatch.testing;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One moto server for all tests, which keep apart by region or bucket. */
public final class Moto {
  private static URI endpoint;

  private Moto() {}

  public static synchronized URI endpoint() {
    if (endpoint == null) {
      int port = Ports.free();
      Child server =
          new Child(
              Map.of("AWS_EC2_METADATA_DISABLED", "true", "MOTO_EC2_LOAD_DEFAULT_AMIS", "false"),
              List.of(Programs.require("moto_server"), "-H", "127.0.0.1", "-p", port));
      Scratch.atExit(server::close);
      server.untilLogged("Running on");
      endpoint = URI.create("http://127.0.0.1:" + port);
    }
    return endpoint;
  }

  /**
   * Has moto answer a call that reached our own stand-in. It tells the service by the signature.
   */
  public static Reply forward(Call call) {
    String[] headers =
        Stream.of("Authorization", "Content-Type", "X-Amz-Target")
            .filter(call.headers()::contains)
            .flatMap(name -> Stream.of(name, call.headers().get(name)))
            .toArray(String[]::new);
    Http.Response response = Http.post(endpoint() + "/", call.body(), headers);
    return new Reply(response.status(), response.body());
  }

  /** An endpoint with one variant on one instance, registered for scaling. */
  public static void createEndpoint(String region, String name, String team) {
    call(
        region,
        "sagemaker",
        "SageMaker.CreateModel",
        """
        {"ModelName": "%s", "ExecutionRoleArn": "arn:aws:iam::123456789012:role/model"}
        """
            .formatted(name));
    call(
        region,
        "sagemaker",
        "SageMaker.CreateEndpointConfig",
        """
        {"EndpointConfigName": "%1$s", "ProductionVariants": [{"VariantName": "AllTraffic",
         "ModelName": "%1$s", "InitialInstanceCount": 1, "InstanceType": "ml.g4dn.xlarge",
         "InitialVariantWeight": 1.0}]}
        """
            .formatted(name));
    call(
        region,
        "sagemaker",
        "SageMaker.CreateEndpoint",
        """
        {"EndpointName": "%1$s", "EndpointConfigName": "%1$s", "Tags": [{"Key": "team", "Value": "%2$s"}]}
        """
            .formatted(name, team));
    register(
        region,
        "sagemaker",
        "endpoint/" + name + "/variant/AllTraffic",
        "sagemaker:variant:DesiredInstanceCount");
  }

  public static void register(String region, String namespace, String resource, String dimension) {
    call(
        region,
        "application-autoscaling",
        "AnyScaleFrontendService.RegisterScalableTarget",
        """
        {"ServiceNamespace": "%s", "ResourceId": "%s", "ScalableDimension": "%s",
         "MinCapacity": 1, "MaxCapacity": 6}
        """
            .formatted(namespace, resource, dimension));
  }

  /** Without the SDK, which this module lacks. moto reads the signature's scope and no more. */
  private static void call(String region, String service, String target, String json) {
    String scope =
        "AWS4-HMAC-SHA256 Credential=stand-in/20260101/%s/%s/aws4_request, SignedHeaders=host, Signature=0"
            .formatted(region, service);
    Http.Response response =
        Http.post(
            endpoint() + "/",
            json,
            "Authorization",
            scope,
            "Content-Type",
            "application/x-amz-json-1.1",
            "X-Amz-Target",
            target);
    if (response.status() != 200) {
      throw new IllegalStateException(target + " failed: " + response.body());
    }
  }
}
