package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import java.util.List;

/** The fleets behind one region or server. Each source has its own threads, and stalls alone. */
sealed interface Source extends AutoCloseable permits AwsSource, PrometheusSource {
  /** The work of one kind that is due. All of it must be run; none of it throws. */
  List<Runnable> due(Feed.Kind kind);

  /** Whether this source polls the fleet, or may come to. */
  boolean mayWatch(FleetId fleet);

  @Override
  void close();
}
