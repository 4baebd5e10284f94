package io.fleetwatch.app.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.config.ReceiverConfig;
import io.fleetwatch.app.config.ReceiverConfig.Kind;
import io.fleetwatch.schemas.alerts.Severity;
import java.net.URI;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Somewhere that alerts go.
 *
 * @param name stands for the receiver in logs, metrics and its consumer group, as its URL is secret
 * @param authorization the value of the Authorization header, if it needs one
 * @param signer signs a webhook's requests, if a secret is set
 */
record Receiver(
    Kind kind,
    String name,
    URI url,
    Severity minSeverity,
    @Nullable String authorization,
    @Nullable Signer signer) {

  static Receiver of(ReceiverConfig config) {
    URI url = URI.create(config.address().reveal());
    String login = URI.create(config.url().reveal()).getUserInfo();
    return new Receiver(
        config.kind(),
        config.name().orElse(config.kind().word() + "-" + Fingerprint.of(url.toString(), 4)),
        target(config.kind(), url),
        config.minSeverity(),
        login == null
            ? config.bearerToken().map(token -> "Bearer " + token.reveal()).orElse(null)
            : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)),
        config.signingSecret().map(secret -> new Signer(secret.reveal())).orElse(null));
  }

  boolean wants(Severity severity) {
    return severity.compareTo(minSeverity) >= 0;
  }

  @Override
  public String toString() {
    return name;
  }

  private static URI target(Kind kind, URI url) {
    String path =
        kind == Kind.ALERTMANAGER
            ? url.getRawPath().replaceFirst("(/api/v2/alerts)?/*$", "") + "/api/v2/alerts"
            : url.getRawPath();
    return URI.create(
        url.getScheme()
            + "://"
            + url.getRawAuthority()
            + path
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
  }
}
