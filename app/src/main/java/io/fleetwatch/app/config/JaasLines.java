package io.fleetwatch.app.config;

import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/**
 * Tries each JAAS line on Kafka's parser before a client can, since the parser's errors quote the
 * word that it stopped at, and that is usually part of the password.
 */
final class JaasLines {
  private JaasLines() {}

  static void check(Section block, Map<String, String> properties) {
    if (properties.keySet().stream().noneMatch(JaasLines::isJaas)) {
      return;
    }
    resolved(properties)
        .forEach(
            (name, line) -> {
              if (isJaas(name) && !line.isBlank() && !parses(line)) {
                block.problem(
                    name,
                    "is not a JAAS line that Kafka accepts. Write it as: LoginModuleClass required username=\"USER\" password=\"PASSWORD\"; with the double quotes and the semicolon, and a backslash before any \" or \\ in a value");
              }
            });
  }

  /** Streams takes it with a prefix such as {@code consumer.}, too. */
  private static boolean isJaas(String name) {
    return name.endsWith(SaslConfigs.SASL_JAAS_CONFIG);
  }

  /** With the values of Kafka's {@code config.providers} filled in. */
  private static Map<String, String> resolved(Map<String, String> properties) {
    try {
      return new AbstractConfig(new ConfigDef(), properties, false).originalsStrings();
    } catch (KafkaException e) {
      // The client will report the provider. A command that needs no client may lack its files.
      return Map.of();
    }
  }

  private static boolean parses(String line) {
    try {
      JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, new Password(line)));
      return true;
    } catch (IllegalArgumentException | KafkaException e) {
      return false;
    }
  }
}
