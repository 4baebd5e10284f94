package io.fleetwatch.app.real.kubernetes;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Stands in for every node: it writes the status of pods, which it knows by their app label. */
public final class Kubelet implements AutoCloseable {
  private static final String READY =
      """
      {"status": {"phase": "Running", "startTime": "%1$s", "containerStatuses": [],
        "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "%1$s"}]}}""";
  private static final String LOADING =
      """
      {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}}""";
  private static final String CRASHING =
      """
      {"status": {"phase": "Running",
        "conditions": [{"type": "Ready", "status": "False", "reason": "ContainersNotReady"}],
        "containerStatuses": [{"name": "server", "image": "server", "imageID": "", "ready": false,
          "restartCount": 3, "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
          "state": {"waiting": {"reason": "CrashLoopBackOff",
            "message": "back-off 40s restarting failed container=server"}}}]}}""";

  private static final Duration NEVER = Duration.ofDays(1);

  private record Habit(Duration startup, boolean crashes) {}

  private final KubernetesClient client;
  private final SharedIndexInformer<Pod> pods;
  private final Map<String, Habit> habits = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  Kubelet(KubernetesClient client) {
    this.client = client;
    this.pods = client.pods().inAnyNamespace().inform();
    var unused =
        timer.scheduleWithFixedDelay(
            () -> pods.getStore().list().forEach(this::tend), 0, 200, TimeUnit.MILLISECONDS);
  }

  /** The app's pods run at once, and are ready this long after they are made. */
  public void startAfter(String app, Duration startup) {
    habits.put(app, new Habit(startup, false));
  }

  /** The app's new pods stay Pending. */
  public void neverStart(String app) {
    startAfter(app, NEVER);
  }

  /** All the app's pods run out of memory, again and again. */
  public void crash(String app) {
    habits.put(app, new Habit(Duration.ZERO, true));
  }

  /** The names of the app's ready pods. */
  public List<String> ready(String app) {
    return pods.getStore().list().stream()
        .filter(pod -> appOf(pod).equals(app) && Readiness.isPodReady(pod))
        .map(pod -> pod.getMetadata().getName())
        .toList();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pods.close();
  }

  private void tend(Pod pod) {
    Habit habit = habits.getOrDefault(appOf(pod), new Habit(Duration.ZERO, false));
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Instant due = Instant.parse(pod.getMetadata().getCreationTimestamp()).plus(habit.startup());
    if (habit.crashes()) {
      if (pod.getStatus().getContainerStatuses().isEmpty()) {
        patch(pod, CRASHING);
      }
    } else if (!Readiness.isPodReady(pod) && !now.isBefore(due)) {
      patch(pod, READY.formatted(now));
    } else if (!habit.startup().equals(NEVER) && pod.getStatus().getPhase().equals("Pending")) {
      patch(pod, LOADING);
    }
  }

  private void patch(Pod pod, String status) {
    try {
      client
          .resource(pod)
          .subresource("status")
          .patch(PatchContext.of(PatchType.JSON_MERGE), status);
    } catch (KubernetesClientException e) {
      // A pod that was deleted meanwhile needs no status, and any other is tried again.
    }
  }

  private static String appOf(Pod pod) {
    return pod.getMetadata().getLabels().getOrDefault("app", "");
  }
}
