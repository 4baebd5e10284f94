package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import java.util.List;

/** One violation, with what its batch says of the exchange. */
record Finding(ViolationBatch exchange, Violation violation) {
  private static final int POSITION_DIGITS = 6;

  /** The batch gives up its list, which would otherwise live as long as any one of them. */
  static List<Finding> takeFrom(ViolationBatch batch) {
    List<Finding> findings =
        batch.getViolations().stream().map(each -> new Finding(batch, each)).toList();
    batch.setViolations(List.of());
    return findings;
  }

  /** Its identity. The position is padded so that a choice's violations sort as emitted. */
  String key() {
    String position = Integer.toString(violation.getPosition());
    return Keys.join(
        exchange.getDeployment(),
        exchange.getExchangeId(),
        exchange.getChoice(),
        "0".repeat(Math.max(0, POSITION_DIGITS - position.length())) + position,
        Records.word(violation.getKind()));
  }

  View.Traits traits() {
    return View.Traits.event(Span.at(exchange.getTime()), exchange.getDeployment())
        .weighing(exchange, violation);
  }

  ObjectNode json() {
    ObjectNode json = RecordJson.of(exchange);
    json.remove("violations");
    return json.setAll(RecordJson.of(violation));
  }
}
