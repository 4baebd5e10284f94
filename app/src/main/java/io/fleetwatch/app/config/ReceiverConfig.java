package io.fleetwatch.app.config;

import io.fleetwatch.schemas.alerts.Severity;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;

/**
 * One entry under {@code alerts.alertmanager}, {@code alerts.webhook} or {@code alerts.slack}.
 *
 * @param place where it stands in the file, such as {@code alerts.webhook[0]}
 */
public record ReceiverConfig(
    Kind kind,
    String place,
    Optional<String> name,
    Secret url,
    Severity minSeverity,
    Optional<Secret> bearerToken,
    Optional<Secret> signingSecret) {

  /** Marks a signing secret that is a key in Base64. */
  public static final String ENCODED_KEY = "whsec_";

  /** The protocols that the notifier speaks. */
  public enum Kind {
    ALERTMANAGER,
    WEBHOOK,
    SLACK;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The URL less its login, which can change without making this another receiver. */
  public Secret address() {
    return new Secret(url.reveal().replaceFirst("//[^/?#]*@", "//"));
  }

  static Optional<ReceiverConfig> read(
      Kind kind, String place, Section entry, Severity minSeverity, Optional<Secret> sharedSecret) {
    Optional<String> name = entry.optional("name", ReceiverConfig::checkName);
    Severity severity = entry.choice("min_severity", Severity.class).orElse(minSeverity);
    Optional<Secret> token =
        kind == Kind.SLACK
            ? Optional.empty()
            : entry.optional("bearer_token", ReceiverConfig::token);
    Optional<Secret> secret =
        kind == Kind.WEBHOOK ? readSigningSecret(entry).or(() -> sharedSecret) : Optional.empty();
    return entry
        .required("url", Section::url)
        .map(
            url -> {
              if (url.getRawUserInfo() != null && token.isPresent()) {
                entry.problem("bearer_token", "can't go with a login in the URL; keep one of them");
              }
              if (url.getPort() > 65_535) {
                entry.problem("url", "has a port above 65535");
              }
              return new ReceiverConfig(
                  kind, place, name, new Secret(url.toString()), severity, token, secret);
            });
  }

  static Optional<Secret> readSigningSecret(Section section) {
    return section.optional(
        "signing_secret",
        text -> {
          String secret = Section.text(text).strip();
          if (secret.startsWith(ENCODED_KEY) && !isKey(secret.substring(ENCODED_KEY.length()))) {
            throw new IllegalArgumentException(
                "starts with " + ENCODED_KEY + ", so the rest must be a key in Base64");
          }
          return new Secret(secret);
        });
  }

  private static boolean isKey(String base64) {
    try {
      return Base64.getDecoder().decode(base64).length > 0;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static String checkName(String text) {
    if (!text.matches("[A-Za-z0-9._-]{1,63}")) {
      throw new IllegalArgumentException(
          "must be 1 to 63 letters, digits, dots, hyphens or underscores");
    }
    return text;
  }

  private static Secret token(String text) {
    if (!text.strip().matches("\\p{Graph}+")) {
      throw new IllegalArgumentException("must be printable ASCII without spaces");
    }
    return new Secret(text.strip());
  }
}
