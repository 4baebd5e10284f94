package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.silences.SilenceRoutes;
import io.fleetwatch.app.web.views.ProgressRoute;
import io.fleetwatch.app.web.views.ViewRoutes;
import io.fleetwatch.app.web.views.Views;
import java.util.Optional;

/** The views, and the routes that read them. */
final class WebPart implements Part {
  private final Follower follower;
  private final ProgressRoute progress;

  private WebPart(Follower follower, ProgressRoute progress) {
    this.progress = progress;
    this.follower = follower;
  }

  static Part start(Services services) {
    Follower follower = new Follower(services.cluster(), "views");
    Views views =
        new Views(
            services.config().views(),
            services.config().lag().settings(),
            services.clock(),
            follower);
    new ViewRoutes(views, services.clock()).addTo(services.api());
    new SilenceRoutes(views.silences(), services.sink(), services.clock()).addTo(services.api());
    ProgressRoute progress =
        new ProgressRoute(services.config(), services.cluster(), views, services.clock());
    progress.addTo(services.api());
    return new WebPart(follower.start(), progress);
  }

  @Override
  public Optional<String> waitingFor() {
    return follower.caughtUp()
        ? Optional.empty()
        : Optional.of("the views to catch up with their topics");
  }

  @Override
  public void close() {
    progress.close();
    follower.close();
  }
}
