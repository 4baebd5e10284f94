package io.fleetwatch.app.service;

import java.util.List;
import java.util.function.Function;

/** Which parts make up each role. They start in this order and stop in the reverse. */
final class Parts {
  record Slot(Role role, Function<Services, Part> start) {}

  /** Serving must not wait for Kafka, so the tap starts before anything that needs it. */
  static final Slot TAP = new Slot(Role.TAP, TapPart::start);

  static final List<Slot> ON_KAFKA =
      List.of(
          new Slot(Role.NOTIFY, NotifyPart::start),
          new Slot(Role.STREAMS, StreamsPart::audit),
          new Slot(Role.STREAMS, StreamsPart::lag),
          new Slot(Role.STREAMS, StreamsPart::drift),
          new Slot(Role.WEB, FindingMetricsPart::start),
          new Slot(Role.WEB, WebPart::start),
          new Slot(Role.WEB, UploadPart::start),
          new Slot(Role.POLL, PollPart::start),
          new Slot(Role.POLL, CapturePart::start),
          new Slot(Role.POLL, CanaryPart::start));

  private Parts() {}
}
