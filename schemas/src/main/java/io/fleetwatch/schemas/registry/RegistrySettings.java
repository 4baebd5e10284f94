package io.fleetwatch.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Confluent's client properties, checked. Messages never repeat a credential. */
public final class RegistrySettings {
  public static final String URL = "schema.registry.url";
  private static final String BASIC_SOURCE = "basic.auth.credentials.source";
  private static final String BASIC_LOGIN = "basic.auth.user.info";
  private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
  private static final String BEARER_TOKEN = "bearer.auth.token";
  private static final String AUTO_REGISTER = "auto.register.schemas";
  private static final String USE_LATEST = "use.latest.version";
  private static final String TLS_PREFIX = "schema.registry.";
  private static final ConfigDef TLS = new ConfigDef().withClientSslSupport();

  private final List<URI> urls;
  private final @Nullable String authorization;
  private final @Nullable SSLContext tls;
  private final boolean autoRegister;
  private final boolean useLatest;

  /** Throws IllegalArgumentException for a property that is missing or wrong. */
  public RegistrySettings(Map<String, String> properties) {
    List<URI> given =
        Arrays.stream(properties.getOrDefault(URL, "").split(",", -1))
            .map(RegistrySettings::url)
            .toList();
    this.urls = given.stream().map(RegistrySettings::withoutLogin).toList();
    this.authorization = authorization(properties, given.get(0));
    this.tls = tls(properties);
    this.autoRegister = flag(properties, AUTO_REGISTER, true);
    this.useLatest = flag(properties, USE_LATEST, false);
  }

  /** Every property that is understood. */
  public static Set<String> names() {
    Set<String> names =
        new TreeSet<>(
            Set.of(
                URL,
                BASIC_SOURCE,
                BASIC_LOGIN,
                BEARER_SOURCE,
                BEARER_TOKEN,
                AUTO_REGISTER,
                USE_LATEST));
    TLS.names().forEach(name -> names.add(TLS_PREFIX + name));
    return names;
  }

  public List<URI> urls() {
    return urls;
  }

  public boolean autoRegister() {
    return autoRegister;
  }

  boolean useLatest() {
    return useLatest;
  }

  Optional<String> authorization() {
    return Optional.ofNullable(authorization);
  }

  Optional<SSLContext> tls() {
    return Optional.ofNullable(tls);
  }

  private static URI url(String text) {
    String bare = text.strip().replaceAll("/+$", "");
    try {
      URI url = URI.create(bare);
      if (url.getHost() != null && bare.matches("https?://.*")) {
        return url;
      }
    } catch (IllegalArgumentException expected) {
      // Its message would repeat a login written into the URL.
    }
    throw new IllegalArgumentException(URL + " must be one or more http:// or https:// URLs");
  }

  private static URI withoutLogin(URI url) {
    String login = url.getRawUserInfo();
    return login == null ? url : URI.create(url.toString().replace(login + "@", ""));
  }

  private static @Nullable String authorization(Map<String, String> properties, URI url) {
    if (!properties.getOrDefault(BEARER_SOURCE, "STATIC_TOKEN").equals("STATIC_TOKEN")) {
      throw new IllegalArgumentException(
          BEARER_SOURCE
              + " must be STATIC_TOKEN; other sources need Confluent's serde as a plug-in");
    }
    String source =
        properties.getOrDefault(
            BASIC_SOURCE, properties.containsKey(BASIC_LOGIN) ? "USER_INFO" : "URL");
    String login =
        switch (source) {
          case "URL" -> url.getUserInfo();
          case "USER_INFO" -> properties.getOrDefault(BASIC_LOGIN, "");
          default -> throw new IllegalArgumentException(BASIC_SOURCE + " must be URL or USER_INFO");
        };
    String token = properties.get(BEARER_TOKEN);
    if (token != null) {
      if (login != null) {
        throw new IllegalArgumentException("Set " + BEARER_TOKEN + " or a basic login, not both");
      }
      if (!token.strip().matches("\\p{Graph}+")) {
        throw new IllegalArgumentException(
            BEARER_TOKEN + " must be printable ASCII with no spaces");
      }
      return "Bearer " + token.strip();
    }
    if (login != null && !login.contains(":")) {
      throw new IllegalArgumentException(
          "The registry's login (" + BASIC_LOGIN + ") must be USER:PASSWORD");
    }
    return login == null
        ? null
        : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  /** Kafka's own loader reads these, so JKS, PKCS12 and PEM work as they do for the broker. */
  private static @Nullable SSLContext tls(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          if (name.startsWith(TLS_PREFIX + "ssl.")) {
            own.put(name.substring(TLS_PREFIX.length()), value);
          }
        });
    if (own.isEmpty()) {
      return null;
    }
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(TLS.parse(own));
      return factory.sslContext();
    } catch (KafkaException e) {
      throw new IllegalArgumentException(TLS_PREFIX + "ssl.*: " + e.getMessage(), e);
    }
  }

  private static boolean flag(Map<String, String> properties, String name, boolean otherwise) {
    String value = properties.getOrDefault(name, Boolean.toString(otherwise));
    if (!value.matches("(?i)true|false")) {
      throw new IllegalArgumentException(name + " must be true or false, not " + value);
    }
    return Boolean.parseBoolean(value);
  }
}
