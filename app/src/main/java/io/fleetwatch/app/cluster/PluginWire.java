package io.fleetwatch.app.cluster;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.ClusterConfig.SerdePlugin;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serde;

/**
 * A third party's serde, loaded from a folder of jars. Our class loader comes first, so the plug-in
 * shares our Avro, Kafka and record classes.
 */
final class PluginWire implements Wire {
  private final Topics topics;
  private final SerdePlugin plugin;
  private final ClassLoader loader;
  private final Map<String, String> properties;
  private final Map<Topic<?>, Serde<?>> serdes = new ConcurrentHashMap<>();

  PluginWire(Topics topics, SerdePlugin plugin, Map<String, String> registry) {
    this.topics = topics;
    this.plugin = plugin;
    this.loader = new URLClassLoader(jars(plugin.path()), PluginWire.class.getClassLoader());
    this.properties = new HashMap<>(registry);
    this.properties.putAll(plugin.properties());
    serdes.put(Topics.TOKENS, create()); // A wrong class or property is reported at start.
  }

  @Override
  public Topics topics() {
    return topics;
  }

  @Override
  @SuppressWarnings("unchecked") // A specific-record serde returns the class that the schema names.
  public <T extends SpecificRecord> Serde<T> serde(Topic<T> topic) {
    return (Serde<T>) serdes.computeIfAbsent(topic, unused -> create());
  }

  private Serde<?> create() {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader); // Serdes load their strategies by name.
    try {
      Serde<?> serde =
          loader
              .loadClass(plugin.className())
              .asSubclass(Serde.class)
              .getConstructor()
              .newInstance();
      serde.configure(properties, false);
      return serde;
    } catch (ClassNotFoundException e) {
      throw new UserError(
          "serde.class: no jar in " + plugin.path() + " holds " + plugin.className(), e);
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      throw new UserError(
          "serde.class: can't use "
              + plugin.className()
              + " as a Kafka Serde: "
              + Failures.describe(e),
          e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private static URL[] jars(Path folder) {
    List<URL> urls = new ArrayList<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path jar : jars) {
        urls.add(jar.toUri().toURL());
      }
    } catch (IOException e) {
      throw new UserError("serde.path: can't list the jars in " + folder, e);
    }
    urls.sort(Comparator.comparing(URL::toString));
    return urls.toArray(URL[]::new);
  }
}
