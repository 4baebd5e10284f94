package io.fleetwatch.app.doctor;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.registry.RegistryClient;
import io.fleetwatch.schemas.registry.RegistryException;
import java.util.List;
import javax.net.ssl.SSLException;

/** Whether the registry answers us, and has or would take this version's schemas. */
final class RegistryCheck {
  private static final String SUBJECT = "schema registry";

  private RegistryCheck() {}

  static CheckResult of(Cluster cluster) {
    try {
      return schemas(cluster.registry(), new Provisioning(cluster));
    } catch (RegistryException e) {
      return CheckResult.fail(SUBJECT, Failures.describe(e) + ". " + advice(e));
    }
  }

  private static CheckResult schemas(RegistryClient registry, Provisioning names) {
    List<Topic<?>> missing =
        Topics.ALL.stream()
            .filter(t -> registry.find(names.subject(t), t.schema()).isEmpty())
            .toList();
    List<String> refused =
        missing.stream()
            .filter(t -> !registry.accepts(names.subject(t), t.schema()))
            .map(names::subject)
            .toList();
    if (!refused.isEmpty()) {
      return CheckResult.fail(
          SUBJECT,
          "these subjects hold schemas that ours can't follow: "
              + refused
              + ". Choose another topics.prefix if they are another application's.");
    }
    if (missing.isEmpty()) {
      return CheckResult.ok(SUBJECT, "all " + Topics.ALL.size() + " schemas are registered");
    }
    return registry.settings().autoRegister()
        ? CheckResult.ok(SUBJECT, "reachable; serve will register " + missing.size() + " schemas")
        : CheckResult.fail(
            SUBJECT,
            missing.size()
                + " schemas are not registered and auto.register.schemas is false. Run `fleetwatch setup` with a login that may write.");
  }

  private static String advice(RegistryException e) {
    if (e.getCause() instanceof SSLException) {
      return "Check that the URL's scheme and host match the registry's certificate, and that schema.registry.ssl.truststore.location holds its CA.";
    }
    return switch (e.status()) {
      case 401 -> "Set basic.auth.user.info or bearer.auth.token to a login that it accepts.";
      case 403 -> "The login is known but may not read Fleetwatch's subjects.";
      default -> "Check schema.registry.url, including any path such as /apis/ccompat/v6.";
    };
  }
}
