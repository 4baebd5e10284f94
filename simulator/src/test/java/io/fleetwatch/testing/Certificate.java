package io.fleetwatch.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1, as a PKCS12 store and as PEM files. */
public record Certificate(Path store, Path certificate, Path key, SSLContext trusting) {
  public static final String PASSWORD = "changeit";
  public static final Certificate LOOPBACK = create();

  private static Certificate create() {
    Path store = Scratch.folder().resolve("store.p12");
    Child keytool =
        Child.of(
            Path.of(System.getProperty("java.home"), "bin", "keytool"),
            "-genkeypair",
            "-alias",
            "test",
            "-keyalg",
            "RSA",
            "-dname",
            "CN=localhost",
            "-ext",
            "san=ip:127.0.0.1,dns:localhost",
            "-keystore",
            store,
            "-storepass",
            PASSWORD);
    assertThat(keytool.awaitExit()).as(keytool.log()).isZero();
    try {
      KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(keys);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return new Certificate(
          store,
          pem("CERTIFICATE", keys.getCertificate("test").getEncoded()),
          pem("PRIVATE KEY", keys.getKey("test", PASSWORD.toCharArray()).getEncoded()),
          context);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return Scratch.file(
        "test.pem", "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label));
  }
}
