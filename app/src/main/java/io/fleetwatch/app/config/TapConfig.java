package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.exchanges.ReplicaNames;
import io.fleetwatch.producers.tap.TapSettings;
import io.fleetwatch.producers.tap.TapSettings.InjectLogprobs;
import io.fleetwatch.producers.tap.TapSettings.Replicas;
import io.fleetwatch.producers.tap.TapSettings.Upstream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Optional;

/** A deployment's {@code tap} block. */
public record TapConfig(
    ListenAddress listen,
    Upstream upstream,
    Replicas replicas,
    int threads,
    Duration drain,
    Optional<Injection> injection) {
  private static final String INJECT = "inject_logprobs";
  private static final int DEFAULT_MAX_CONCURRENT = 8;

  /** Without an off switch of its own, it has one in the data folder. */
  public record Injection(
      double fraction, int maxConcurrent, Optional<Path> offSwitch, boolean sampled) {}

  public TapSettings settings(Path data) {
    Path commonSwitch = data.resolve("inject-logprobs.off");
    return new TapSettings(
        InetSocketAddress.createUnresolved(listen.host(), listen.port()),
        upstream,
        replicas,
        threads,
        drain,
        injection
            .map(
                i ->
                    new InjectLogprobs(
                        i.fraction(),
                        i.maxConcurrent(),
                        i.offSwitch().orElse(commonSwitch),
                        i.sampled()))
            .orElse(null));
  }

  static Optional<TapConfig> read(Section tap) {
    Optional<ListenAddress> listen = tap.required("listen", ListenAddress::parse);
    Optional<Upstream> upstream = upstream(tap);
    Replicas replicas =
        new Replicas(
            tap.optional("replica", TapConfig::replica).orElse(null),
            tap.optional("replica_header", TapConfig::headerName).orElse(null),
            tap.flag("sees_all_traffic", false));
    if (replicas.name() != null && replicas.header() != null) {
      tap.problem("replica", "and replica_header both name the replica; keep one");
    }
    if (replicas.seesAllTraffic() && replicas.header() != null) {
      tap.problem(
          "sees_all_traffic",
          "can't go with replica_header, which names a request's replica only once it is answered");
    }
    int threads = tap.integer("threads", 1, 256).orElseGet(TapSettings::defaultThreads);
    Duration drain = tap.duration("drain").orElse(TapSettings.DEFAULT_DRAIN);
    Optional<Injection> injection = injection(tap);
    if (listen.isEmpty() || upstream.isEmpty()) {
      return Optional.empty();
    }
    if (isSameSocket(listen.get(), upstream.get())) {
      tap.problem(
          "upstream", "is the tap's own address, so requests would loop; give the server's");
    }
    return Optional.of(
        new TapConfig(listen.get(), upstream.get(), replicas, threads, drain, injection));
  }

  /** A file of PEM certificates. A wrong one would otherwise fail every request, not the start. */
  public static Path certificates(String text) {
    Path file = Section.readable(text);
    try (InputStream in = Files.newInputStream(file)) {
      byte[] pem = in.readNBytes(16 << 20);
      if (new String(pem, StandardCharsets.ISO_8859_1).contains("-----BEGIN CERTIFICATE-----")
          && !CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem))
              .isEmpty()) {
        return file;
      }
      throw new CertificateException("None was found");
    } catch (IOException | CertificateException e) {
      throw new IllegalArgumentException("must be a file of PEM certificates", e);
    }
  }

  static String headerName(String text) {
    if (!text.matches("[\\w!#$%&'*+.^`|~-]+")) {
      throw new IllegalArgumentException("must be a header's name, such as X-Served-By");
    }
    return text;
  }

  private static Optional<Upstream> upstream(Section tap) {
    Path caFile = tap.optional("ca_file", TapConfig::certificates).orElse(null);
    boolean preserveHost = tap.flag("preserve_host", false);
    Optional<Upstream> upstream =
        tap.required("upstream", TapConfig::origin)
            .map(url -> new Upstream(url, caFile, preserveHost));
    if (caFile != null && upstream.isPresent() && !upstream.get().tls()) {
      tap.problem("ca_file", "has no effect unless the upstream is https://");
    }
    return upstream;
  }

  private static URI origin(String text) {
    URI url = Section.url(text);
    if (!url.getRawPath().matches("/?")
        || url.getRawQuery() != null
        || url.getRawUserInfo() != null
        || url.getPort() > 65_535) {
      throw new IllegalArgumentException(
          "must be only a scheme, host and port, such as http://127.0.0.1:8000; each request brings its own path and credentials");
    }
    return url;
  }

  private static String replica(String text) {
    if (text.isBlank() || text.length() > ReplicaNames.MAX_LENGTH) {
      throw new IllegalArgumentException(
          "must be 1 to " + ReplicaNames.MAX_LENGTH + " characters long");
    }
    return text;
  }

  private static Optional<Injection> injection(Section tap) {
    if (tap.json(INJECT).filter(JsonNode::isObject).isEmpty()) {
      return tap.number(INJECT, 0, 1)
          .map(
              fraction -> new Injection(fraction, DEFAULT_MAX_CONCURRENT, Optional.empty(), false));
    }
    Section inject = tap.section(INJECT);
    if (!inject.has("fraction")) {
      inject.problem("fraction", "is required");
    }
    int maxConcurrent = inject.integer("max_concurrent", 1, 10_000).orElse(DEFAULT_MAX_CONCURRENT);
    Optional<Path> offSwitch = inject.string("off_switch").map(Path::of);
    boolean sampled = inject.flag("sampled", false);
    return inject
        .number("fraction", 0, 1)
        .map(share -> new Injection(share, maxConcurrent, offSwitch, sampled));
  }

  private static boolean isSameSocket(ListenAddress listen, Upstream upstream) {
    String host = upstream.origin().getHost().replace("localhost", "127.0.0.1");
    String own = listen.host().replace("localhost", "127.0.0.1");
    boolean everywhere = own.equals("0.0.0.0") || own.equals("::");
    return listen.port() == upstream.port()
        && (host.equals(own) || (everywhere && ListenAddress.isLoopback(host)));
  }
}
