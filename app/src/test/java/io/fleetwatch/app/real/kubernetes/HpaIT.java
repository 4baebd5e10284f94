package io.fleetwatch.app.real.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.Main;
import io.fleetwatch.app.real.kubernetes.AuditLog.Call;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Patience;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The real {@code serve}, with only the documented role, against the real HPA controller. Each
 * scenario has a workload of its own, and all begin together. The truth is the API server's audit
 * log. Every HPA has a target of 10, and starts a little under it.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HpaIT {
  private static final Duration SYNC = Duration.ofSeconds(5);
  private static final double TOLERANCE_SECONDS = 2;
  private static final Duration LIMIT = Duration.ofSeconds(25);
  private static final Duration AVAILABILITY_LIMIT = Duration.ofSeconds(40);
  private static final Duration SLOW_START = Duration.ofSeconds(22);

  private static ControlPlane cluster;
  private static Relay relay;
  private static PagedServe serve;
  private static String token;
  private static Workload marked, rising, stabilised, several, manual, remote;
  private static Workload blind, pending, down, deployed, surging, draining;
  private static Keda keda;
  private static Instant spike, relayCut;

  @BeforeAll
  static void begin() throws IOException {
    cluster = new ControlPlane(SYNC, /* leased= */ true);
    relay = new Relay(cluster.port());
    token = cluster.grantFleetwatch();
    createWorkloads();
    // The first four are polled only every minute, so their precision is not that of polling.
    serve =
        new PagedServe(
            """
            kubernetes: {kubeconfig: "%1$s", sync_period: %2$ds}
            fleets:
              - {hpa: llm/marked, poll_interval: 60s}
              - {hpa: llm/rising, poll_interval: 60s}
              - {hpa: llm/stabilised, poll_interval: 60s}
              - {hpa: llm/manual, poll_interval: 60s}
              - {hpa: llm/remote, poll_interval: 3s, kubeconfig: "%3$s"}
            discovery:
              - namespace: llm
                labels: {team: llm}
                poll_interval: 5s
                max_decision_lag: %4$ds
                max_availability_lag: %5$ds
            """
                .formatted(
                    ControlPlane.kubeconfig(cluster.url(), token),
                    SYNC.toSeconds(),
                    ControlPlane.kubeconfig(relay.url(), token),
                    LIMIT.toSeconds(),
                    AVAILABILITY_LIMIT.toSeconds()),
            "{blind_after: 20s, no_capacity_after: 15s, quiet_after: 30s, resolve_after: 20s}");
    for (Workload calm :
        List.of(several, blind, pending, down, deployed, surging, draining, remote)) {
      eventually(() -> assertThat(serve.timeline(calm.resource()).findValue("load")).isNotEmpty());
    }
    startScenarios();
  }

  private static void createWorkloads() {
    cluster.apply(Workload.NAMESPACE_MANIFEST + "---\n" + Keda.DEFINITION);
    marked = onExternalMetric("marked", "null");
    rising = onExternalMetric("rising", "null");
    stabilised = onExternalMetric("stabilised", "{scaleUp: {stabilizationWindowSeconds: 20}}");
    manual = onExternalMetric("manual", "{scaleUp: {stabilizationWindowSeconds: 900}}");
    remote = onExternalMetric("remote", "{scaleDown: {selectPolicy: Disabled}}");
    blind = onExternalMetric("blind", "null");
    pending = onExternalMetric("pending", "null");
    deployed = onExternalMetric("deployed", "null");
    down = onPodsMetric("down");
    surging = onPodsMetric("surging");
    draining = onPodsMetric("draining");
    kubectl(
        "patch",
        "deployment/draining",
        "-p",
        "{\"spec\": {\"strategy\": {\"rollingUpdate\": {\"maxSurge\": 0, \"maxUnavailable\": 1}}}}");
    several = new Workload(cluster, "several");
    cluster.metrics().set("several-cpu", 2);
    create(
        several,
        several.externalMetric(10)
            + ", {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}",
        "null");
    keda = new Keda(new Workload(cluster, "keda"));
    keda.workload().load(8);
    keda.create();
  }

  private static void startScenarios() {
    cluster.kubelet().startAfter("marked", Duration.ofSeconds(9));
    cluster.kubelet().startAfter("rising", Duration.ofSeconds(9));
    // The bucket that shows the spike starts a sync earlier, and must lie inside the run.
    Instant start = Instant.now().minus(SYNC.multipliedBy(2));
    markRun("\"resource\": \"llm/marked\", \"start\": \"%s\"".formatted(start));
    for (Workload slow : List.of(surging, draining)) {
      cluster.kubelet().startAfter(slow.name(), SLOW_START);
    }
    kubectl(
        "rollout", "restart", "deployment/deployed", "deployment/surging", "deployment/draining");
    // Over the threshold on each ready pod, which the HPA rightly bears while a fifth pod starts.
    eventually(
        () -> assertThat(surging.readDeployment().at("/status/replicas").asInt()).isEqualTo(5));
    surging.load(48);

    spike = Instant.now();
    cluster.kubelet().neverStart("pending");
    for (Workload loaded : List.of(marked, rising, stabilised, manual, pending)) {
      loaded.load(60);
    }
    markRun("\"spike\": \"%s\"".formatted(spike));
    cluster.metrics().set("several-cpu", 4);
    cluster.metrics().fail("blind");
    cluster.kubelet().crash("down");
    relay.cut();
    relayCut = Instant.now();
  }

  @AfterAll
  static void end() throws Exception {
    for (AutoCloseable part : Arrays.asList(serve, relay, cluster)) {
      if (part != null) {
        part.close();
      }
    }
  }

  @Test
  @Order(1)
  void aPersonsScaleIsNotCreditedToThePolicy() {
    eventually(() -> assertThat(serve.list("episodes", manual.resource())).isNotEmpty());
    kubectl("scale", "deployment/manual", "--replicas=6");

    Call truth = manual.scalings().get(0);
    assertThat(truth.user()).isEqualTo(ControlPlane.PERSON);
    JsonNode activity = firstActivity(manual.resource());
    assertThat(activity.path("trigger").asText()).isEqualTo("other");
    assertThat(activity.path("cause").asText()).isEqualTo("kubectl scaled deployments.apps/manual");
    assertNear("a person's scale", activity, truth);
  }

  @Test
  @Order(2)
  void lagsFromAMarkedSpikeAreThoseOfTheAuditLog() {
    JsonNode episode = episodeWithCapacity(marked);

    assertThat(episode.path("onset_source").asText()).isEqualTo("spike");
    assertLags(marked, episode, spike);
  }

  @Test
  @Order(2)
  void lagsFromTheMetricCountFromTheLastReadThatWasLow() {
    for (Workload workload : List.of(rising, stabilised)) {
      JsonNode episode = episodeWithCapacity(workload);
      Instant lastLowRead =
          workload.metricReads().stream()
              .map(Call::received)
              .filter(spike::isAfter)
              .max(Comparator.naturalOrder())
              .orElseThrow();

      assertThat(episode.path("onset_source").asText()).isEqualTo("load");
      assertLags(workload, episode, lastLowRead);
      // The metric really rose at the spike. The stated range must hold that, to the second.
      double lag = episode.path("decision_lag_seconds").asDouble();
      assertThat(seconds(spike, workload.scalings().get(0).answered()))
          .isBetween(lag - episode.path("onset_bucket_seconds").asDouble() - 1, lag + 1);
    }
  }

  @Test
  @Order(2)
  void aSecondMetricOpensAnEpisodeOfItsOwn() {
    JsonNode episode = episodeWithCapacity(several);

    assertThat(episode.path("outcome").asText()).isEqualTo("decided");
    assertThat(episode.path("peak_desired").asInt()).isEqualTo(6);
  }

  @Test
  @Order(3)
  void kedasWakeIsThePolicysAndAPausedFleetIsStillPolled() {
    assertThat(fleet(keda.resource()).at("/policy/wake_threshold").asDouble()).isEqualTo(3);
    assertThat(fleet(keda.resource()).at("/last_poll/reason").isNull()).isTrue();

    keda.wake();
    JsonNode activity = firstActivity(keda.resource());
    assertThat(activity.path("trigger").asText()).isEqualTo("policy");
    assertNear("KEDA's wake", activity, keda.workload().scalings().get(0));

    keda.pause();
    Instant paused = Instant.now();
    eventually(() -> assertThat(lastPoll(keda.resource())).isAfter(paused.plus(SYNC)));
    assertThat(fleet(keda.resource()).at("/last_poll/reason").asText()).isEqualTo("suspended");
  }

  @Test
  @Order(4)
  void aLostApiServerIsAQuietSourceUntilItIsBack() throws IOException {
    eventually(
        () ->
            assertThat(serve.messages(remote.resource()))
                .extracting(message -> message.path("kind").asText())
                .containsExactly("source_quiet"));
    assertThat(lastPoll(remote.resource())).isBefore(relayCut.plusSeconds(1));

    Cli report = report(relay.url(), token);
    assertThat(report.code()).isEqualTo(4);
    assertThat(report.err()).contains("HPA llm/rising", "Can't reach Kubernetes at 127.0.0.1");
    assertThat(report.out()).isEmpty();

    kubectl("scale", "deployment/remote", "--replicas=5");
    Instant mended = Instant.now();
    relay.mend();

    eventually(() -> assertThat(lastPoll(remote.resource())).isAfter(mended));
    assertThat(firstActivity(remote.resource()).path("trigger").asText()).isEqualTo("other");
  }

  @Test
  @Order(5)
  void doctorPassesWithTheRoleAndNamesWhatIsMissingWithoutIt() {
    Cli granted = doctor(token);
    assertThat(granted.code()).as(granted.out()).isZero();
    assertThat(granted.out())
        .contains("deployments.apps/rising has 6 of 6 ready", "high above 11.0");

    kubectl("create", "role", "reader", "--verb=get,list", "--resource=hpa,deployments");
    kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=default:reader");
    cluster.kubectl("create", "serviceaccount", "reader");
    Cli refused = doctor(cluster.token("reader"));
    assertThat(refused.code()).isNotZero();
    assertThat(refused.out())
        .contains(
            "watch horizontalpodautoscalers.autoscaling in namespace llm",
            "watch deployments.apps in namespace llm",
            "get deployments.apps/scale in namespace llm",
            "get leases.coordination.k8s.io in namespace kube-system");
    assertThat(doctor("expired").out()).contains("refused the credentials");
  }

  @Test
  @Order(5)
  void aReportThatIsForbiddenNamesThePermission() {
    cluster.kubectl("create", "serviceaccount", "stranger");

    Cli report = report(cluster.url(), cluster.token("stranger"));

    assertThat(report.code()).isEqualTo(4);
    assertThat(report.err())
        .contains("HPA llm/rising", "get horizontalpodautoscalers.autoscaling in namespace llm");
    assertThat(report.out()).isEmpty();
  }

  @Test
  @Order(5)
  void inAPodTheServiceAccountIsEnough() {
    Path config = Scratch.file("fleetwatch.yaml", "fleets: [{hpa: llm/rising}]");
    Map<String, String> pod =
        Map.of(
            "KUBECONFIG", Scratch.folder().resolve("none").toString(),
            "KUBERNETES_SERVICE_HOST", "127.0.0.1",
            "KUBERNETES_SERVICE_PORT", Integer.toString(cluster.port()),
            "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", Scratch.file("token", token).toString(),
            "KUBERNETES_CERTS_CA_FILE", Certificate.LOOPBACK.certificate().toString(),
            "HTTPS_PROXY", "http://127.0.0.1:" + Ports.free(),
            "NO_PROXY", "",
            "CLASSPATH", System.getProperty("java.class.path"));
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");

    try (Child doctor =
        new Child(pod, List.of(java, Main.class.getName(), "doctor", "--config", config))) {
      assertThat(doctor.awaitExit()).as(doctor.log()).isZero();
      assertThat(doctor.log()).contains("deployments.apps/rising has 6 of 6 ready");
    }
  }

  @Test
  @Order(6)
  void noDeployPagesHoweverLongItTakesUnderLoad() {
    for (Workload workload : List.of(deployed, surging, draining)) {
      kubectl("rollout", "status", "--timeout=140s", "deployment/" + workload.name());
    }
    Instant done = Instant.now();

    assertThat(Duration.between(spike, done)).isGreaterThan(AVAILABILITY_LIMIT.multipliedBy(2));
    for (Workload workload : List.of(deployed, surging, draining)) {
      eventually(() -> assertThat(lastPoll(workload.resource())).isAfter(done.plus(LIMIT)));
      assertThat(serve.messages(workload.resource())).as(workload.name()).isEmpty();
    }
  }

  @Test
  @Order(7)
  void aBrokenMetricsAdapterPagesOnce() {
    assertOnePage(blind, "scaling_blocked", "FailedGetExternalMetric", "the metrics store is down");
  }

  @Test
  @Order(7)
  void podsThatStayPendingPageOnce() {
    assertOnePage(pending, "capacity_not_arriving", "2 pods Unschedulable: no nodes available");
  }

  @Test
  @Order(7)
  void allPodsDownPagesOnce() {
    assertOnePage(down, "no_capacity", "4 pods CrashLoopBackOff after OOMKilled");
  }

  @Test
  @Order(7)
  void healthyScalingSendsNothingAndAPersonsScaleIsNoDecision() {
    for (Workload workload : List.of(marked, rising, stabilised, several, manual)) {
      assertThat(serve.messages(workload.resource())).as(workload.name()).isEmpty();
    }
    assertThat(serve.messages(keda.resource())).isEmpty();
    assertThat(serve.list("episodes", manual.resource()))
        .isNotEmpty()
        .allMatch(episode -> episode.path("decision_lag_seconds").isNull());
  }

  @Test
  @Order(7)
  void fleetwatchOnlyReadsAndIsNeverRefused() {
    assertThat(cluster.audit().calls())
        .filteredOn(call -> call.user().equals(ControlPlane.FLEETWATCH))
        .noneMatch(call -> call.status() == 403)
        .extracting(Call::verb)
        .containsOnly("get", "list", "watch");
  }

  /** Last, since it ends every other scenario. */
  @Test
  @Order(8)
  void aDeadControllerPagesOnceThoughItsHpasLookSteady() {
    cluster.killControllers();

    assertOnePage(deployed, "scaling_blocked", "kube-controller-manager last renewed its lease");
  }

  private static void assertOnePage(Workload workload, String kind, String... words) {
    eventually(() -> assertThat(serve.pages(workload.resource())).isNotEmpty());
    System.out.println(workload.name() + " was sent " + serve.messages(workload.resource()));
    assertThat(serve.pages(workload.resource()))
        .singleElement()
        .satisfies(
            page -> {
              assertThat(page.path("kind").asText()).isEqualTo(kind);
              assertThat(page.path("description").asText()).contains(words);
            });
  }

  /**
   * The decision is the HPA's write of the count, and capacity the first status with more ready.
   */
  private static void assertLags(Workload workload, JsonNode episode, Instant onset) {
    Call decision = workload.scalings().get(0);
    Call available =
        workload.statuses().stream()
            .filter(write -> write.answer().at("/status/readyReplicas").asInt() > 4)
            .findFirst()
            .orElseThrow();
    assertThat(decision.user()).isEqualTo(ControlPlane.CONTROLLERS);
    assertThat(episode.path("outcome").asText()).isEqualTo("decided");
    assertThat(episode.path("poll_only").asBoolean()).isFalse();
    Map.of("decision_lag_seconds", decision, "availability_lag_seconds", available)
        .forEach(
            (field, truth) ->
                assertNear(
                    workload.name() + " " + field,
                    episode.path(field).asDouble(),
                    seconds(onset, truth.answered())));
  }

  private static void assertNear(String what, JsonNode activity, Call truth) {
    assertNear(
        what,
        seconds(spike, Instant.parse(activity.path("time").asText())),
        seconds(spike, truth.answered()));
  }

  private static void assertNear(String what, double found, double truth) {
    System.out.printf("%s: found %.2f s, truth %.2f s%n", what, found, truth);
    assertThat(found).as(what).isCloseTo(truth, within(TOLERANCE_SECONDS));
  }

  private static JsonNode episodeWithCapacity(Workload workload) {
    eventually(
        () ->
            assertThat(serve.list("episodes", workload.resource()))
                .singleElement()
                .matches(episode -> episode.path("availability_lag_seconds").isNumber())
                // The HPA's own word follows the poll that shows its decision.
                .matches(episode -> !episode.path("poll_only").asBoolean()));
    return serve.list("episodes", workload.resource()).get(0);
  }

  private static JsonNode firstActivity(String resource) {
    eventually(() -> assertThat(serve.timeline(resource).path("activities")).isNotEmpty());
    return serve
        .timeline(resource)
        .path("activities")
        .valueStream()
        .min(Comparator.comparing(activity -> Instant.parse(activity.path("time").asText())))
        .orElseThrow();
  }

  private static JsonNode fleet(String resource) {
    return serve.list("fleets", resource).get(0);
  }

  private static Instant lastPoll(String resource) {
    return Instant.parse(fleet(resource).at("/last_poll/time").asText());
  }

  private static Cli doctor(String bearer) {
    String yaml =
        "fleets: [{hpa: llm/rising, kubeconfig: \"%s\"}]"
            .formatted(ControlPlane.kubeconfig(cluster.url(), bearer));
    return Cli.run("doctor", "--config", Scratch.file("fleetwatch.yaml", yaml));
  }

  /** The cluster is read first, so a report that fails there never asks for history. */
  private static Cli report(String url, String bearer) {
    String yaml =
        "fleets: [{hpa: llm/rising, kubeconfig: \"%s\", prometheus: {url: \"%s\"}}]"
            .formatted(ControlPlane.kubeconfig(url, bearer), serve.url(""));
    return Cli.run("report", "--config", Scratch.file("fleetwatch.yaml", yaml));
  }

  private static void markRun(String fields) {
    Http.Response reply =
        Http.post(serve.url("/api/v1/runs"), "{\"run_id\": \"spike-1\", " + fields + "}");
    assertThat(reply.status()).as(reply.body()).isEqualTo(202);
  }

  private static Workload onExternalMetric(String name, String behavior) {
    Workload workload = new Workload(cluster, name);
    return create(workload, workload.externalMetric(10), behavior);
  }

  private static Workload onPodsMetric(String name) {
    Workload workload = new Workload(cluster, name);
    return create(workload, workload.podsMetric(10), "null");
  }

  private static Workload create(Workload workload, String metrics, String behavior) {
    workload.load(38);
    cluster.apply(
        workload.deployment(4, workload.name().equals("pending"))
            + workload.hpa(4, 10, metrics, behavior));
    return workload;
  }

  private static void kubectl(String... args) {
    cluster.kubectl(Stream.concat(Stream.of("-n", Workload.NAMESPACE), Stream.of(args)).toArray());
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Patience.LIMIT)
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }
}
