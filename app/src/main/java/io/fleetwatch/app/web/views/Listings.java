package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.web.views.Filter.flag;
import static io.fleetwatch.app.web.views.Filter.number;
import static io.fleetwatch.app.web.views.Filter.text;
import static io.fleetwatch.app.web.views.Filter.word;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** The API's lists, and what each can be filtered by. */
final class Listings {
  private Listings() {}

  static List<Listing<?>> of(Views views) {
    return Stream.of(ofTokens(views), ofFleets(views), ofAlerts(views))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Listing<?>> ofTokens(Views views) {
    OverflowNames overflow = new OverflowNames(views.replicas);
    return List.of(
        new Listing<Finding>(
            "violations",
            () -> views.violations,
            Finding::json,
            true,
            List.of(
                text("deployment", f -> f.exchange().getDeployment()),
                Filter.<Finding>text("model", f -> f.exchange().getModel())
                    .orAs(f -> overflow.modelOf(f.exchange())),
                Filter.<Finding>text("replica", f -> f.exchange().getReplica())
                    .orAs(f -> overflow.replicaOf(f.exchange())),
                text("run_id", f -> f.exchange().getRunId()),
                text("exchange_id", f -> f.exchange().getExchangeId()),
                word("kind", ViolationKind.values(), f -> f.violation().getKind()),
                number("choice", f -> f.exchange().getChoice()),
                number("position", f -> f.violation().getPosition()))),
        records(
            "token-windows",
            views.tokenWindows,
            List.of(
                text("deployment", TokenWindow::getDeployment),
                text("model", TokenWindow::getModel),
                text("replica", TokenWindow::getReplica),
                number("window_seconds", TokenWindow::getWindowSeconds))),
        new Listing<TokenTotal>(
            "replicas",
            () -> views.replicas,
            total ->
                RecordJson.of(total).setAll(new VerdictSummary().add(total.getCounts()).json()),
            false,
            List.of(
                text("deployment", TokenTotal::getDeployment),
                text("model", TokenTotal::getModel),
                text("replica", TokenTotal::getReplica))),
        new Listing<ReplicaComparison>(
            "drift",
            () -> views.drift,
            RecordJson::of,
            false,
            List.of(text("deployment", ReplicaComparison::getDeployment))),
        new Listing<DeploymentTotal>(
            "deployments",
            () -> DeploymentTotal.viewOf(views),
            DeploymentTotal::json,
            false,
            List.of(text("deployment", DeploymentTotal::deployment))));
  }

  private static List<Listing<?>> ofFleets(Views views) {
    return List.of(
        new Listing<FleetStatus>(
            "fleets",
            () -> views.fleets,
            status ->
                RecordJson.of(status)
                    .put(
                        "unjudged",
                        FleetBlindness.of(status, views.now())
                            .map(FleetBlindness::word)
                            .orElse(null)),
            false,
            place(FleetStatus::getFleet)),
        records(
            "episodes",
            views.episodes,
            join(
                fleet(Episode::getFleet),
                List.of(
                    text("run_id", Episode::getRunId),
                    text("policy", Episode::getPolicy),
                    word("outcome", Outcome.values(), Episode::getOutcome),
                    flag("over_limit", Episode::getOverLimit),
                    flag("settled", Episode::getSettled)))),
        records(
            "lag-windows",
            views.lagWindows,
            join(
                fleet(LagWindow::getFleet),
                List.of(
                    text("run_id", LagWindow::getRunId),
                    text("policy", LagWindow::getPolicy),
                    number("window_seconds", LagWindow::getWindowSeconds),
                    flag("settled", LagWindow::getSettled)))),
        records(
            "trials",
            views.trials,
            join(
                List.of(
                    text("study", Trial::getStudy),
                    text("run_id", Trial::getRunId),
                    text("family", Trial::getFamily),
                    text("config", Trial::getConfig),
                    text("mix", Trial::getMix),
                    word("outcome", Outcome.values(), Trial::getOutcome),
                    flag("feasible", Trial::getFeasible),
                    flag("settled", Trial::getSettled)),
                fleet(Trial::getFleet))),
        records(
            "rankings",
            views.rankings,
            List.of(
                text("study", Ranking::getStudy),
                text("namespace", Ranking::getNamespace),
                flag("settled", Ranking::getSettled))));
  }

  private static List<Listing<?>> ofAlerts(Views views) {
    List<Filter<Alert>> filters =
        join(
            List.of(
                word("state", AlertState.values(), Alert::getState),
                word("severity", Severity.values(), Alert::getSeverity),
                word("kind", AlertKind.values(), Alert::getKind)),
            Stream.of("deployment", "model", "resource", "region", "account", "topic")
                .map(label -> Filter.<Alert>text(label, alert -> alert.getLabels().get(label)))
                .toList());
    Function<Alert, ObjectNode> json =
        alert -> {
          ObjectNode item = RecordJson.of(alert);
          Optional<Silence> silence =
              views
                  .silences
                  .covering(alert, views.now())
                  .filter(s -> alert.getState() == AlertState.FIRING);
          return item.set("silence", silence.<JsonNode>map(RecordJson::of).orElse(item.nullNode()));
        };
    return List.of(
        new Listing<>("alerts", () -> views.alerts, json, true, filters),
        new Listing<>(
            "incidents",
            () -> views.incidents,
            json.andThen(item -> item.set("alert", item.remove("id"))),
            true,
            join(List.of(text("alert", Alert::getId)), filters)),
        records(
            "silences",
            views.silenceList,
            List.of(text("kind", silence -> silence.getMatch().get(Silences.KIND)))),
        new Listing<DeadLetter>(
            "dead-letters",
            () -> views.deadLetters,
            letter -> RecordJson.of(letter).remove(List.of("value", "schema_header")),
            true,
            List.of(text("topic", DeadLetter::getTopic), text("reason", DeadLetter::getReason))));
  }

  private static <T extends SpecificRecord> Listing<T> records(
      String name, View<T> view, List<Filter<T>> filters) {
    return new Listing<>(name, () -> view, RecordJson::of, true, filters);
  }

  private static <T> List<Filter<T>> fleet(Function<T, FleetId> fleet) {
    return join(List.of(text("fleet", item -> Keys.of(fleet.apply(item)))), place(fleet));
  }

  private static <T> List<Filter<T>> place(Function<T, FleetId> fleet) {
    return List.of(
        text("namespace", item -> fleet.apply(item).getNamespace()),
        text("account", item -> fleet.apply(item).getAccount()),
        text("region", item -> fleet.apply(item).getRegion()),
        text("resource", item -> fleet.apply(item).getResource()));
  }

  private static <T> List<Filter<T>> join(List<Filter<T>> first, List<Filter<T>> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
