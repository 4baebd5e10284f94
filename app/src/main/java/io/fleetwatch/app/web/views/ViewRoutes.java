package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.Reply;
import io.vertx.ext.web.RoutingContext;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;

/** The GET routes of the JSON API. */
public final class ViewRoutes {
  static final String PREFIX = "/api/v1/";

  private final Views views;
  private final Clock clock;

  public ViewRoutes(Views views, Clock clock) {
    this.views = views;
    this.clock = clock;
  }

  public void addTo(Api api) {
    List<Listing<?>> listings = Listings.of(views);
    listings.forEach(list -> add(api, list.name(), list.parameters(), list::answer));
    add(api, "fleet-timeline", FleetTimelines.PARAMETERS, views.timelines::answer);
    add(
        api,
        "deployment-timeline",
        DeploymentTimeline.PARAMETERS,
        query -> DeploymentTimeline.answer(views.tokenWindows, query));
    api.get(PREFIX + "openapi.json", request -> Reply.ok(OpenApi.describe(listings)));
  }

  private void add(
      Api api, String name, List<String> parameters, Function<Query, ObjectNode> answer) {
    api.get(
        PREFIX + name,
        request ->
            views.caughtUp()
                ? Reply.ok(answer.apply(query(request, parameters)).put("stale", views.stale()))
                : rebuilding(request));
  }

  private Query query(RoutingContext request, List<String> parameters) {
    // Names and ids may hold a semicolon, which Vert.x would otherwise take for a separator.
    return new Query(request.request().params(true), parameters, clock.instant());
  }

  /** Half a view would pass for the whole, and an empty one for good news. */
  private static Reply rebuilding(RoutingContext request) {
    request.response().putHeader("Retry-After", "1");
    return Reply.error(503, "The views are still being rebuilt from Kafka.");
  }
}
