package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.GREEDY;
import static io.fleetwatch.producers.tap.Rig.POST;
import static io.fleetwatch.producers.tap.Rig.event;
import static io.fleetwatch.producers.tap.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.probe.HttpTarget;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.producers.tap.TapSettings.Upstream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TlsUpstreamTest {
  private static SSLContext tls;
  private static Path certificate;

  @RegisterExtension final Rig rig = new Rig();

  @BeforeAll
  static void makeACertificateForLocalhost(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    List<String> keytool = new ArrayList<>();
    keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost"));
    keytool.addAll(List.of("-storepass", "unused", "-keystore", file.toString()));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    char[] password = "unused".toCharArray();
    KeyStore store = KeyStore.getInstance(file.toFile(), password);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, password);
    tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    String encoded =
        Base64.getMimeEncoder().encodeToString(store.getCertificate("mykey").getEncoded());
    certificate =
        Files.writeString(
            folder.resolve("ca.pem"),
            "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
  }

  @Test
  void trustsTheConfiguredAuthority() throws IOException {
    Peer client = ask("localhost", certificate);

    rig.asked().beginStream().sendChunk(event(-0.5)).sendChunk("");

    assertThat(client.body()).isEqualTo(event(-0.5));
    eventually(() -> rig.tokens() == 1);
    assertThat(rig.records.get(0).getReplica()).isEqualTo(rig.address());
  }

  @Test
  void sendsNothingToAServerThatItDoesNotTrust() throws IOException {
    assertRefused(ask("localhost", null));
  }

  @Test
  void sendsNothingToAServerWithAnotherName() throws IOException {
    assertRefused(ask("127.0.0.1", certificate));
  }

  @Test
  void theProbeKeepsTheNameWhenItPicksAnAddress() throws Exception {
    rig.upstream =
        tls.getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    rig.start();
    String name = "localhost:" + rig.upstream.getLocalPort();
    HttpTarget.Access access =
        new HttpTarget.Access(URI.create("https://" + name), "key", certificate, null);

    try (Target target = new HttpTarget(access, InetAddress.getLoopbackAddress())) {
      FutureTask<Target.Reply> reply =
          new FutureTask<>(() -> target.generate(new byte[0], Duration.ofSeconds(30), () -> {}));
      new Thread(reply).start();
      Peer server = rig.server();

      assertThat(server.head())
          .containsIgnoringCase("Host: " + name)
          .contains("Authorization: Bearer key");
      server.sendWhole(Rig.OK, "{}");
      assertThat(reply.get().replica()).isEqualTo(rig.address());
    }
  }

  private Peer ask(String host, Path trusted) throws IOException {
    rig.upstream =
        tls.getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    URI origin = URI.create("https://" + host + ":" + rig.upstream.getLocalPort());
    rig.start(settings -> settings.with(new Upstream(origin, trusted, false)));
    return rig.client().sendWhole(POST, GREEDY);
  }

  private void assertRefused(Peer client) throws IOException {
    assertThatThrownBy(rig::asked).isInstanceOf(IOException.class);
    assertThat(client.head()).startsWith("HTTP/1.1 502");
  }
}
