package io.fleetwatch.producers.tap;

import io.vertx.core.http.HttpMethod;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which requests generate tokens. A gateway may put any prefix before a route. */
final class Routes {
  /** A path's last segment. TGI generates at the root. */
  private static final Set<String> GENERATING =
      Set.of(
          "",
          "chat",
          "completion",
          "completions",
          "generate",
          "generate_stream",
          "infill",
          "invocations",
          "messages",
          "responses");

  private Routes() {}

  static boolean generates(HttpMethod method, @Nullable String path) {
    if (!method.equals(HttpMethod.POST) || path == null) {
      return false;
    }
    String route = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    return GENERATING.contains(route.substring(route.lastIndexOf('/') + 1))
        || route.endsWith("/chat/completions/batch");
  }
}
