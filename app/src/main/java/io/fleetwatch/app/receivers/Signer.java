package io.fleetwatch.app.receivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs as the Standard Webhooks specification says, so that its libraries can verify. */
public final class Signer {
  /** Marks a signing secret that is a key in Base64. */
  public static final String ENCODED_KEY = "whsec_";

  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  /**
   * Takes {@code whsec_} and a key in Base64, or any other text as the key itself.
   *
   * @throws IllegalArgumentException if the key is empty or its Base64 is broken
   */
  public Signer(String secret) {
    byte[] bytes =
        secret.startsWith(ENCODED_KEY)
            ? Base64.getDecoder().decode(secret.substring(ENCODED_KEY.length()))
            : secret.getBytes(UTF_8);
    this.key = new SecretKeySpec(bytes, ALGORITHM);
  }

  public String sign(String id, long epochSecond, String body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      byte[] digest = mac.doFinal((id + "." + epochSecond + "." + body).getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(digest);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
