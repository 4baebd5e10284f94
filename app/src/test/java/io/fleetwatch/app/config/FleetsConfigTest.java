package io.fleetwatch.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.fleets.aws.AwsSource;
import io.fleetwatch.producers.fleets.aws.CloudWatchMetric;
import io.fleetwatch.schemas.Keys;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetsConfigTest {
  @Test
  void anEntryOverridesTheAwsBlock() {
    Config config =
        ConfigFile.parse(
            """
            aws: {region: us-east-1, role_arn: "arn:aws:iam::111122223333:role/watch"}
            fleets:
              - resource: inference-component/llama
              - {resource: inference-component/llama, region: eu-west-1}
              - {resource: autoScalingGroupName/a/b, role_arn: "arn:aws:iam::444455556666:role/x"}
            """);

    assertThat(config.fleets().ids())
        .map(Keys::of)
        .containsExactly(
            "live|111122223333|us-east-1|inference-component/llama",
            "live|111122223333|eu-west-1|inference-component/llama",
            "live|444455556666|us-east-1|autoScalingGroupName/a/b");
  }

  @Test
  void latencyIsScaledToSeconds() {
    Config config =
        ConfigFile.parse(
            """
            fleets:
              - resource: service/gpu/vllm
                slo: 2s
                latency: {namespace: App, metric: Ttft, dimensions: {Service: vllm}, unit: milliseconds}
            """);

    assertThat(((AwsSource) config.fleets().sources().get(0)).fleets().get(0).latency())
        .isEqualTo(
            new CloudWatchMetric(
                "App", "Ttft", Map.of("Service", "vllm"), "p95", Duration.ofMinutes(1), 0.001));
  }

  @Test
  void credentialsAreNeverPrinted() {
    Config config =
        ConfigFile.parse(
            """
            aws: {access_key_id: hush-id, secret_access_key: hush-key}
            fleets:
              - resource: service/gpu/vllm
              - resource: llm/chat
                prometheus: {url: "http://127.0.0.1:9090", desired: a, ready: b, headers: {Authorization: hush}}
            """);

    assertThat(config.toString()).contains("llm/chat").doesNotContain("hush");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fleets: [{resource: chat}] | must be one of endpoint/NAME/variant/VARIANT
          fleets: [{resource: service/a/b}, {resource: service/a/b}] | fleets[1].resource: an earlier entry
          fleets: [{resource: service/a/b, region: us-east-1a}] | must be a region
          fleets: [{resource: service/a/b, role_arn: watch}] | must be a role's ARN
          fleets: [{resource: service/a/b, slo: 2s}] | latency: is required with slo
          fleets: [{resource: service/a/b, poll_interval: 500ms}] | must be whole seconds
          fleets: [{resource: service/a/b, metric_interval: 10m}] | from 1s to 5m, since alerts take a longer gap for metrics that have stopped
          fleets: [{resource: service/a/b, load: {namespace: A, metric: B}}] | load_threshold: is required
          fleets: [{resource: service/a/b, latency: {namespace: A, metric: B}}] | unit: is required
          fleets: [{resource: service/a/b, load: {period: 45s}}] | must be 1s, 5s, 10s
          fleets: [{resource: service/a/b, load: {statistic: avg}}] | must be a CloudWatch statistic
          fleets: [{resource: service/a/b, demand: {metric: B}}] | demand.namespace: is required
          fleets: [{resource: service/a/b, wake_threshold: 2}] | has no effect without demand
          fleets: [{resource: a, load_threshold: 2, prometheus: {desired: x}}] | has no effect without prometheus.demand or
          aws: {calls_per_second: 0} | must be a whole number from 1
          fleets: [{resource: a, prometheus: {desired: x}}] | prometheus.ready: is required
          fleets: [{resource: a, prometheus: {load: x}}] | goes together with prometheus.load
          fleets: [{resource: a, prometheus: {url: "http://me:pw@127.0.0.1"}}] | must hold no login
          discovery: [{region: us-east-1}] | or tags is required
          discovery: [{name: "endpoint/chat*"}] | must match a bare name
          discovery: [{name: chat, kinds: [lambda]}] | must be among variant
          aws: {access_key_id: a} | give both or neither
          deployments: [{name: a, capture: {uri: bucket/dump}}] | must be s3://BUCKET/FOLDER
          """)
  void namesWhatIsWrong(String yaml, String problem) {
    assertThatThrownBy(() -> ConfigFile.parse(yaml)).hasMessageContaining(problem);
  }
}
