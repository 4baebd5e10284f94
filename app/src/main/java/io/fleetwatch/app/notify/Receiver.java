package io.fleetwatch.app.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.config.ReceiverConfig;
import io.fleetwatch.app.receivers.Fingerprint;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.app.receivers.ReceiverFormat;
import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.app.receivers.Signer;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import java.net.URI;
import java.time.Instant;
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
    ReceiverType type,
    String name,
    URI url,
    Severity minSeverity,
    @Nullable String authorization,
    @Nullable Signer signer) {

  static Receiver of(ReceiverConfig config) {
    URI url = URI.create(config.address().reveal());
    String login = URI.create(config.url().reveal()).getUserInfo();
    return new Receiver(
        config.type(),
        config.name().orElse(config.type().word() + "-" + Fingerprint.of(url.toString(), 4)),
        target(config.type(), url),
        config.minSeverity(),
        login == null
            ? config.bearerToken().map(token -> "Bearer " + token.reveal()).orElse(null)
            : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)),
        config.signingSecret().map(secret -> new Signer(secret.reveal())).orElse(null));
  }

  Message message(Alert alert, Links links, Instant now) {
    return type.format().of(alert, new ReceiverFormat.Context(links, signer, now));
  }

  boolean wants(Severity severity) {
    return severity.compareTo(minSeverity) >= 0;
  }

  @Override
  public String toString() {
    return name;
  }

  private static URI target(ReceiverType type, URI url) {
    String path = type.format().path(url.getRawPath());
    return URI.create(
        url.getScheme()
            + "://"
            + url.getRawAuthority()
            + path
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
  }
}
