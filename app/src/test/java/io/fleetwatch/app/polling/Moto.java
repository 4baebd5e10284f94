package io.fleetwatch.app.polling;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One moto server for all tests, which keep apart by region or bucket. */
final class Moto {
  private static URI endpoint;

  private Moto() {}

  static synchronized URI endpoint() {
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

  static AwsClients clients(String region) {
    return new AwsClients(AwsAccess.standIn(region, endpoint()));
  }

  /**
   * Has moto answer a call that reached our own stand-in. It tells the service by the signature.
   */
  static Reply forward(Call call) {
    String[] headers =
        Stream.of("Authorization", "Content-Type", "X-Amz-Target")
            .filter(call.headers()::contains)
            .flatMap(name -> Stream.of(name, call.headers().get(name)))
            .toArray(String[]::new);
    Http.Response response = Http.post(endpoint() + "/", call.body(), headers);
    return new Reply(response.status(), response.body());
  }

  /** An endpoint with one variant on one instance, registered for scaling. */
  static void createEndpoint(AwsClients aws, String name, String team) {
    aws.sageMaker()
        .createModel(
            r -> r.modelName(name).executionRoleArn("arn:aws:iam::123456789012:role/model"));
    aws.sageMaker()
        .createEndpointConfig(
            r ->
                r.endpointConfigName(name)
                    .productionVariants(
                        v ->
                            v.variantName("AllTraffic")
                                .modelName(name)
                                .initialInstanceCount(1)
                                .instanceType("ml.g4dn.xlarge")
                                .initialVariantWeight(1f)));
    aws.sageMaker()
        .createEndpoint(
            r ->
                r.endpointName(name).endpointConfigName(name).tags(t -> t.key("team").value(team)));
    register(
        aws,
        "sagemaker",
        "endpoint/" + name + "/variant/AllTraffic",
        "sagemaker:variant:DesiredInstanceCount");
  }

  static void register(AwsClients aws, String namespace, String resource, String dimension) {
    aws.applicationAutoScaling()
        .registerScalableTarget(
            r ->
                r.serviceNamespace(namespace)
                    .resourceId(resource)
                    .scalableDimension(dimension)
                    .minCapacity(1)
                    .maxCapacity(6));
  }
}
