package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SecuredClusterTest {
  private static SecuredCluster cluster;
  private static String config;

  @BeforeAll
  static void start() {
    cluster = new SecuredCluster();
    // Exactly the ACLs in docs/reference/service.md.
    cluster.addUser(
        "full",
        "fleetwatch",
        Map.of(
            TOPIC,
            List.of(READ, WRITE, CREATE, DELETE, DESCRIBE_CONFIGS),
            GROUP,
            List.of(READ),
            TRANSACTIONAL_ID,
            List.of(WRITE)));
    cluster.addUser("reader", "fleetwatch", Map.of(TOPIC, List.of(READ, DESCRIBE_CONFIGS)));
    config =
        """
        kafka:
          bootstrap.servers: 127.0.0.1:%1$d
          security.protocol: SASL_SSL
          sasl.mechanism: SCRAM-SHA-512
          sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="full" password="s3cret";
          ssl.truststore.type: PEM
          ssl.truststore.location: %3$s
        schema_registry:
          schema.registry.url: https://127.0.0.1:%2$d
          basic.auth.user.info: me:s3cret
          schema.registry.ssl.truststore.type: PEM
          schema.registry.ssl.truststore.location: %3$s
          auto.register.schemas: false
        topics: {prefix: fleetwatch, token_partitions: 2, partitions: 2}
        """
            .formatted(cluster.port, cluster.registryPort, Certificate.LOOPBACK.certificate());
    eventually(() -> assertThat(run("setup", config)).returns("", Cli::err).returns(0, Cli::code));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void thePipelineRunsWithTheDocumentedAcls() {
    try (Pipeline pipeline = Pipeline.configured(config)) {
      Sample.runThrough(pipeline.cluster());
    }
  }

  @Test
  void doctorPassesASoundInstallationWithABearerToken() {
    Cli doctor = run("doctor", config.replace("basic.auth.user.info: me:", "bearer.auth.token: "));

    assertThat(doctor.out())
        .contains("connected to 1 broker", "are in place", "schemas are registered")
        .doesNotContain("FAIL", "WARN");
    assertThat(doctor.code()).isZero();
  }

  @Test
  void serveRefusesToStartOnUnregisteredSchemas() {
    assertThatThrownBy(
            () -> Pipeline.configured(config.replace("prefix: fleetwatch", "prefix: fleetwatch2")))
        .hasMessageContaining("Run `fleetwatch setup`");
  }

  static List<Arguments> faults() {
    String impatient = "\n  default.api.timeout.ms: 2000\n  request.timeout.ms: 2000";
    return List.of(
        fault(
            "wrong password",
            c -> c.replace("\"s3cret\"", "\"s3cret2\""),
            "Check the user name and password"),
        fault("wrong mechanism", c -> c.replace("SHA-512", "SHA-256"), "Set sasl.mechanism"),
        fault(
            "untrusted broker",
            c -> c.replaceAll("  ssl.truststore.*\n", ""),
            "holds the broker's CA"),
        fault(
            "no protocol", c -> c.replaceAll("  security.protocol.*\n", ""), "Set it to SASL_SSL"),
        fault(
            "no TLS",
            c -> c.replace("SASL_SSL", "SASL_PLAINTEXT" + impatient),
            "does not answer a SASL_PLAINTEXT client"),
        fault(
            "no broker",
            c -> c.replace(":" + cluster.port, ":" + Ports.free() + impatient),
            "nothing accepts connections"),
        fault(
            "IAM without its handler",
            c -> c.replace("SCRAM-SHA-512", "AWS_MSK_IAM"),
            "IAMClientCallbackHandler"),
        fault(
            "IAM on a broker without it",
            c ->
                c.replace(
                        "SCRAM-SHA-512",
                        "AWS_MSK_IAM\n  sasl.client.callback.handler.class: software.amazon.msk.auth.iam.IAMClientCallbackHandler")
                    .replaceAll(
                        "org.apache.*;", "software.amazon.msk.auth.iam.IAMLoginModule required;"),
            "'AWS_MSK_IAM' not enabled"),
        fault(
            "too few ACLs",
            c -> c.replace("\"full\"", "\"reader\""),
            "lacks [WRITE]",
            "Grant Read on groups",
            "Grant Write on transactional ids"),
        fault(
            "another's prefix",
            c -> c.replace("prefix: fleetwatch", "prefix: other"),
            "topics prefixed other",
            "Run `fleetwatch setup`"),
        fault(
            "wrong registry login",
            c -> c.replace("me:s3cret", "me:s3cret2"),
            "HTTP 401",
            "Set basic.auth.user.info"),
        fault(
            "untrusted registry",
            c -> c.replaceAll("  schema.registry.ssl.*\n", ""),
            "schema.registry.ssl.truststore.location"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void doctorNamesTheFault(UnaryOperator<String> fault, String[] advice) {
    Cli doctor = run("doctor", fault.apply(config));

    assertThat(doctor.out() + doctor.err())
        .contains(advice)
        .doesNotContain(SecuredCluster.PASSWORD);
    assertThat(doctor.code()).isEqualTo(1);
  }

  private static Arguments fault(String name, UnaryOperator<String> change, String... advice) {
    return argumentSet(name, change, advice);
  }

  private static Cli run(String command, String yaml) {
    return Cli.run(command, "--config", Scratch.file("fleetwatch.yaml", yaml));
  }
}
