package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.web.views.ViewRoutes;
import io.fleetwatch.app.web.views.Views;
import java.util.Optional;

/** The views, and the routes that read them. */
final class WebPart implements Part {
  private final Follower follower;

  private WebPart(Follower follower) {
    this.follower = follower;
  }

  static Part start(Services services) {
    Follower follower = new Follower(services.cluster(), "views");
    Views views = new Views(services.config().views(), services.clock(), follower);
    new ViewRoutes(views, services.clock()).addTo(services.api());
    return new WebPart(follower.start());
  }

  @Override
  public Optional<String> waitingFor() {
    return follower.caughtUp()
        ? Optional.empty()
        : Optional.of("the views to catch up with their topics");
  }

  @Override
  public void close() {
    follower.close();
  }
}
