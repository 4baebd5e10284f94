package io.fleetwatch.app.config;

import static io.fleetwatch.app.receivers.Signer.ENCODED_KEY;

import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.schemas.alerts.Severity;
import java.util.Base64;
import java.util.Optional;

/**
 * One receiver in the {@code alerts} block.
 *
 * @param place where it stands in the file, such as {@code alerts.webhook[0]}
 */
public record ReceiverConfig(
    ReceiverType type,
    String place,
    Optional<String> name,
    Secret url,
    Severity minSeverity,
    Optional<Secret> bearerToken,
    Optional<Secret> signingSecret) {

  /** The URL less its login, which can change without making this another receiver. */
  public Secret address() {
    return new Secret(url.reveal().replaceFirst("//[^/?#]*@", "//"));
  }

  static Optional<ReceiverConfig> read(
      ReceiverType type,
      String place,
      Section entry,
      Severity minSeverity,
      Optional<Secret> sharedSecret) {
    Optional<String> name = entry.optional("name", ReceiverConfig::checkName);
    Severity severity = entry.choice("min_severity", Severity.class).orElse(minSeverity);
    Optional<Secret> token =
        type.format().takesBearerToken()
            ? entry.optional("bearer_token", ReceiverConfig::token)
            : Optional.empty();
    Optional<Secret> secret =
        type.format().isSigned()
            ? readSigningSecret(entry).or(() -> sharedSecret)
            : Optional.empty();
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
                  type, place, name, new Secret(url.toString()), severity, token, secret);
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
