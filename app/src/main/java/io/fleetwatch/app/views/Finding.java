package io.fleetwatch.app.views;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import java.util.List;
import java.util.Objects;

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

  /** A token's text is as long as a server makes it, and the view's memory must not be. */
  View.Traits traits() {
    int characters =
        Objects.toString(violation.getToken(), "").length()
            + Objects.toString(violation.getBestToken(), "").length()
            + exchange.getExchangeId().length();
    return new View.Traits(
        Span.at(exchange.getTime()), exchange.getDeployment(), 1 + characters / 512, true);
  }

  ObjectNode json() {
    ObjectNode json = RecordJson.of(exchange);
    json.remove("violations");
    return json.setAll(RecordJson.of(violation));
  }
}
