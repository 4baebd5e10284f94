package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.HttpTarget;
import io.fleetwatch.producers.probe.ServedModel;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.producers.tap.TapSettings.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** Asks each tap's upstream for its models, which costs it no generation. */
final class UpstreamChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private UpstreamChecks() {}

  static List<CheckResult> of(Config config) {
    List<CheckResult> diagnoses = new ArrayList<>();
    for (DeploymentConfig deployment : config.deployments()) {
      Engine engine = deployment.profile().profile().engine();
      deployment
          .tap()
          .map(tap -> access(tap.upstream()))
          .ifPresent(
              access -> diagnoses.add(check("upstream of " + deployment.name(), access, engine)));
    }
    return diagnoses;
  }

  private static HttpTarget.Access access(Upstream upstream) {
    return new HttpTarget.Access(upstream.origin(), null, upstream.caFile(), null);
  }

  private static CheckResult check(String subject, HttpTarget.Access access, Engine configured) {
    try (Target target = new HttpTarget(access, null)) {
      Optional<Target.Reply> reply = target.models(PATIENCE);
      int status = reply.map(Target.Reply::status).orElse(0);
      if (status >= 500) {
        return CheckResult.warn(
            subject, access + " answers HTTP " + status + ". It may still be loading its model.");
      }
      Engine seen =
          reply.flatMap(ServedModel::firstIn).map(ServedModel::engine).orElse(Engine.OPENAI);
      if (seen != Engine.OPENAI && seen != configured) {
        return CheckResult.warn(
            subject,
            "%s says that it is %s, but its tokens would be read as %s's. Set `engine: %s`."
                .formatted(access, seen.word(), configured.word(), seen.word()));
      }
      return CheckResult.ok(subject, access + " answers.");
    } catch (IOException e) {
      String fix =
          e.getCause() != null && e.getCause().getCause() instanceof SSLException
              ? "Its certificate must name that host, and ca_file must hold the authority that signed it."
              : "Check the address, and that the server is running.";
      return CheckResult.fail(subject, access + " does not answer: " + e.getMessage() + ". " + fix);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return CheckResult.warn(subject, "Not checked: interrupted.");
    }
  }
}
