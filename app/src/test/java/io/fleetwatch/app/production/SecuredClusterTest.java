package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.fleetwatch.app.cluster.Grant;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

class SecuredClusterTest {
  private static SecuredCluster cluster;
  private static String config;
  private static Cli firstSetup;

  @BeforeAll
  static void start() {
    cluster = new SecuredCluster();
    List<Grant> printed = printedAcls();
    cluster.addUser("owner", printed);
    cluster.addUser("full", printed.stream().filter(acl -> acl.operation() != CREATE).toList());
    cluster.addUser(
        "reader",
        printed.stream()
            .filter(acl -> acl.resource().resourceType() == TOPIC)
            .filter(acl -> acl.operation() == READ || acl.operation() == DESCRIBE_CONFIGS)
            .toList());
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
    // The last user is the last that the broker hears of.
    eventually(() -> assertThat(run("doctor", as("reader", config)).out()).contains("are missing"));
    firstSetup = run("setup", as("owner", config));
    assertThat(firstSetup.code()).as(firstSetup.err()).isZero();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void setupGoesOnWithoutTheTuningThatMskServerlessRefuses() {
    assertThat(firstSetup.out())
        .contains("Created fleetwatch-drift-sheets-changelog", "Created fleetwatch.silences");
    assertThat(firstSetup.err().lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("warning: Kafka refuses segment.bytes on"),
            line -> assertThat(line).contains("segment.ms on fleetwatch.tokens and 3 more"),
            line -> assertThat(line).contains("min.compaction.lag.ms on fleetwatch.alerts,"));
    assertThat(settings("fleetwatch.tokens"))
        .containsOnlyKeys(
            "cleanup.policy", "retention.ms", "retention.bytes", "message.timestamp.type");
    assertThat(run("setup", config)).returns("", Cli::err).returns(0, Cli::code);
  }

  @Test
  void confluentCloudRefusesNothingAndInternalTopicsFollowAnInputThatExists() {
    String tokens = ManagedPolicy.CONFLUENT + ".tokens";
    try (Admin admin = cluster.superuser()) {
      NewTopic own = new NewTopic(tokens, 3, (short) 1);
      await(admin.createTopics(List.of(own)).all(), "Can't create");
      eventually(() -> assertThat(admin.listTopics().names().get()).contains(tokens));

      Cli setup =
          run("setup", installation(ManagedPolicy.CONFLUENT, "alerts: {retention.ms: 5000}"));

      assertThat(setup).returns("", Cli::err).returns(0, Cli::code);
      assertThat(settings(ManagedPolicy.CONFLUENT + ".alerts"))
          .containsEntry("retention.ms", "5000")
          .containsKeys("segment.bytes", "min.compaction.lag.ms");
      String changelog = ManagedPolicy.CONFLUENT + "-audit-pending-deltas-changelog";
      assertThat(
              await(admin.describeTopics(List.of(changelog)).allTopicNames(), "Can't describe")
                  .get(changelog)
                  .partitions())
          .hasSize(3);
    }
  }

  @Test
  void doctorNamesARefusalAndCreatesNothing() {
    Cli doctor = run("doctor", installation("fleetwatch3", "runs: {segment.ms: 600000}"));

    assertThat(doctor.out())
        .containsPattern("FAIL.*fleetwatch3.runs .*under `topics`.*A setting is not editable")
        .containsPattern("WARN.*refuses min.compaction.lag.ms on fleetwatch3.alerts");
    try (Admin admin = cluster.superuser()) {
      assertThat(await(admin.listTopics().names(), "Can't list"))
          .noneMatch(name -> name.startsWith("fleetwatch3"));
    }
  }

  /** The login may not create topics, so every one that a topology needs has come from setup. */
  @Test
  void thePipelineRunsAndRestartsWithThePrintedAcls() throws IOException {
    Path data = Scratch.folder();
    // The drift topology runs where it once did.
    Files.createDirectories(data.resolve("streams/fleetwatch-drift"));
    String yaml = config + "streams: {properties: {repartition.purge.interval.ms: 200}}";
    try (Pipeline pipeline = Pipeline.onFolder(data, yaml)) {
      Sample.runThrough(pipeline.cluster());

      eventually(
          () ->
              assertThat(pipeline.get("/api/v1/progress").body())
                  .containsPattern("token_records_waiting\" ?: ?0")
                  .containsPattern("fleet_records_waiting\" ?: ?0"));
      assertThat(
              Cli.run(
                      "silences",
                      "add",
                      "--url",
                      pipeline.url(""),
                      "--reason",
                      "a drill",
                      "--for",
                      "1h",
                      "deployment=chat")
                  .code())
          .isZero();
      eventually(() -> assertThat(pipeline.get("/api/v1/silences").body()).contains("a drill"));
      eventually(() -> assertThat(firstOffset("fleetwatch-audit-deltas-repartition")).isPositive());
    }
    assertThat(corruptedTasksWhile(() -> Pipeline.onFolder(data, yaml).close())).isEmpty();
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
    assertThatThrownBy(() -> Pipeline.configured(installation("fleetwatch2", "")))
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
            "deltas-repartition: this login lacks [WRITE, DELETE]",
            "Grant Read on groups",
            "Grant Write on transactional ids"),
        fault(
            "missing topics that the login may not create",
            c -> c.replace("prefix: fleetwatch", "prefix: fleetwatch4"),
            "are missing",
            "with a login that may"),
        fault(
            "an internal topic of the wrong size",
            c -> c + "audit: {partitions: 3}",
            "fleetwatch-audit-windows-changelog",
            "audit.partitions: 3, not 1"),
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

  private static List<Grant> printedAcls() {
    return Cli.run("setup", "--print")
        .out()
        .lines()
        .dropWhile(line -> !line.startsWith("Resource"))
        .skip(1)
        .map(line -> line.split(" {2,}", -1))
        .map(
            row ->
                new Grant(
                    new ResourcePattern(
                        ResourceType.valueOf(row[0]), row[2], PatternType.valueOf(row[1])),
                    AclOperation.valueOf(row[3]),
                    row[4]))
        .toList();
  }

  private static String as(String user, String yaml) {
    return yaml.replace("\"full\"", "\"" + user + "\"");
  }

  private static String installation(String prefix, String settings) {
    return as("owner", config)
        .replaceAll(
            "topics: .*",
            "topics: {prefix: %s, token_partitions: 1, partitions: 1, settings: {%s}}"
                .formatted(prefix, settings));
  }

  /** Those set on the topic itself. */
  private static Map<String, String> settings(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try (Admin admin = cluster.superuser()) {
      return await(admin.describeConfigs(List.of(resource)).all(), "Can't describe")
          .get(resource)
          .entries()
          .stream()
          .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
          .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }
  }

  private static long firstOffset(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    try (Admin admin = cluster.superuser()) {
      return await(
              admin
                  .listOffsets(Map.of(partition, OffsetSpec.earliest()))
                  .partitionResult(partition),
              "Can't list")
          .offset();
    }
  }

  private static List<String> corruptedTasksWhile(Runnable action) {
    Logger streams = (Logger) LoggerFactory.getLogger("org.apache.kafka.streams");
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    streams.addAppender(log);
    try {
      action.run();
    } finally {
      streams.detachAppender(log);
    }
    return log.list.stream()
        .map(ILoggingEvent::getFormattedMessage)
        .filter(
            message ->
                message.contains("[fleetwatch-") && message.contains("TaskCorruptedException"))
        .toList();
  }

  private static Cli run(String command, String yaml) {
    return Cli.run(command, "--config", Scratch.file("fleetwatch.yaml", yaml));
  }
}
