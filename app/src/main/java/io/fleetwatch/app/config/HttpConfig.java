package io.fleetwatch.app.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The {@code http} block.
 *
 * @param allowUnauthenticated lets the API listen beyond loopback with no token
 * @param publicUrl where people reach the page, for links in alerts
 */
public record HttpConfig(
    ListenAddress listen,
    Optional<Secret> token,
    boolean allowUnauthenticated,
    Optional<Tls> tls,
    Optional<URI> publicUrl,
    int maxBodyBytes) {

  /** PEM files. */
  public record Tls(Path certificate, Path key) {}

  public boolean mayListenOn(ListenAddress address) {
    return ListenAddress.isLoopback(address.host()) || token.isPresent() || allowUnauthenticated;
  }

  static HttpConfig read(Section http) {
    return new HttpConfig(
        http.optional("listen", ListenAddress::parse).orElse(new ListenAddress("127.0.0.1", 8080)),
        http.secret("token"),
        http.flag("allow_unauthenticated", false),
        tls(http.section("tls")),
        http.optional("public_url", text -> Section.url(text.replaceAll("/+$", ""))),
        http.integer("max_body_mb", 1, 1024).orElse(32) << 20);
  }

  private static Optional<Tls> tls(Section tls) {
    if (!tls.isPresent()) {
      return Optional.empty();
    }
    Optional<Path> certificate = tls.required("certificate", Section::readable);
    Optional<Path> key = tls.required("key", Section::readable);
    return certificate.flatMap(c -> key.map(k -> new Tls(c, k)));
  }
}
