package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.text.Failures;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;

/** Why a Kafka client can't connect. The client itself reports most causes as a timeout. */
final class ConnectionAdvice {
  private static final String IAM_HANDLER = "software.amazon.msk.auth.iam.IAMClientCallbackHandler";

  private ConnectionAdvice() {}

  /** What is wrong with the properties on their face. */
  static Optional<String> beforeConnecting(Map<String, String> kafka) {
    if (kafka.containsKey("sasl.mechanism") && !protocol(kafka).startsWith("SASL")) {
      return Optional.of(
          "sasl.mechanism is set but security.protocol is "
              + protocol(kafka)
              + ". Set it to SASL_SSL.");
    }
    if (isIam(kafka) && !kafka.containsKey("sasl.client.callback.handler.class")) {
      return Optional.of("MSK IAM also needs sasl.client.callback.handler.class: " + IAM_HANDLER);
    }
    return Optional.empty();
  }

  static String after(Throwable failure, Map<String, String> kafka) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String seen = Failures.describe(cause) + ". ";
      if (cause instanceof UnsupportedSaslMechanismException) {
        return seen + "Set sasl.mechanism to one that the broker has enabled.";
      } else if (cause instanceof SaslAuthenticationException) {
        return seen
            + (isIam(kafka)
                ? "Check that this process has AWS credentials that allow kafka-cluster:Connect on the cluster."
                : "Check the user name and password in sasl.jaas.config.");
      } else if (cause instanceof SslAuthenticationException) {
        return seen
            + "Check that ssl.truststore.location holds the broker's CA, and that its certificate names this host.";
      } else if (cause instanceof TimeoutException) {
        return timeout(kafka);
      }
    }
    return Failures.describe(failure);
  }

  private static String timeout(Map<String, String> kafka) {
    String servers = kafka.getOrDefault("bootstrap.servers", "");
    if (Arrays.stream(servers.split(",", -1)).noneMatch(ConnectionAdvice::accepts)) {
      return "nothing accepts connections at "
          + servers
          + ". Check bootstrap.servers and the firewall.";
    }
    return servers
        + " accepts connections but does not answer a "
        + protocol(kafka)
        + " client. Check security.protocol, and that the brokers' advertised listeners can be reached from here.";
  }

  private static boolean accepts(String server) {
    try (Socket socket = new Socket()) {
      ListenAddress address = ListenAddress.parse(server.replaceFirst("^\\s*\\w+://", ""));
      socket.connect(new InetSocketAddress(address.host(), address.port()), 3_000);
      return true;
    } catch (IOException | IllegalArgumentException e) {
      return false;
    }
  }

  private static String protocol(Map<String, String> kafka) {
    return kafka.getOrDefault("security.protocol", "PLAINTEXT");
  }

  private static boolean isIam(Map<String, String> kafka) {
    return "AWS_MSK_IAM".equals(kafka.get("sasl.mechanism"));
  }
}
