package io.fleetwatch.app.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.text.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder that one {@code serve} keeps its data in, locked for as long as it runs. */
public final class DataFolder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);
  private static final String FORMAT = "1";
  private static final String ENDPOINTS = "endpoints";

  /** Closing any channel on a file drops the process's lock on it, so never open a second one. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private DataFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  public static DataFolder lock(Path given) {
    try {
      Path path = Files.createDirectories(given).toRealPath();
      if (!HELD.add(path)) {
        throw inUse(given);
      }
      DataFolder folder = new DataFolder(path, openLock(path));
      try {
        if (folder.lock.tryLock() == null) {
          throw inUse(given);
        }
        folder.checkFormat();
        Files.deleteIfExists(path.resolve(ENDPOINTS));
        return folder;
      } catch (IOException | RuntimeException e) {
        folder.release();
        throw e;
      }
    } catch (IOException e) {
      throw new UserError(
          "Can't use " + given + " as the data folder (" + e + "). Choose another with --data.", e);
    }
  }

  /** Where the embedded broker and registry of the {@code serve} on this folder listen. */
  public static Endpoints endpoints(Path path) {
    try (Socket socket = new Socket()) {
      List<String> lines = Files.readAllLines(path.resolve(ENDPOINTS));
      String[] broker = lines.get(0).split(":", 2);
      // A killed serve leaves the file behind.
      socket.connect(new InetSocketAddress(broker[0], Integer.parseInt(broker[1])), 2_000);
      return Endpoints.of(lines.get(0), lines.get(1));
    } catch (IOException e) {
      throw new UserError(
          "No `fleetwatch serve` is running on "
              + path
              + ". Start one, name its folder with --data, or name your cluster with --config.",
          e);
    }
  }

  public Path path() {
    return path;
  }

  public Path resolve(String name) {
    return path.resolve(name);
  }

  void announce(Endpoints endpoints) {
    write(resolve(ENDPOINTS), endpoints.bootstrapServers() + "\n" + endpoints.registryUrl() + "\n");
  }

  /** Replaces a file so that a crash leaves the old text or the new, never a part. */
  static void write(Path file, String text) {
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    try {
      try (FileChannel channel = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
        ByteBuffer bytes = StandardCharsets.UTF_8.encode(text);
        while (bytes.hasRemaining()) {
          channel.write(bytes);
        }
        channel.force(true);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("Can't write " + file, e);
    }
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(resolve(ENDPOINTS));
      release();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void checkFormat() throws IOException {
    Path file = resolve("format");
    if (!Files.exists(file)) {
      try {
        write(file, FORMAT + "\n");
      } catch (UncheckedIOException e) {
        // A full disk must not keep the tap from starting, and the next start marks the folder.
        LOG.warn("Can't mark the data folder's format: cause={}", Failures.describe(e));
      }
      return;
    }
    String format = Files.readString(file).strip();
    if (!format.equals(FORMAT)) {
      throw new UserError(
          "%s has data format %s, and this version reads format %s. Run the newer Fleetwatch that wrote it."
              .formatted(path, format, FORMAT));
    }
  }

  private void release() throws IOException {
    lock.close();
    HELD.remove(path);
  }

  private static FileChannel openLock(Path path) throws IOException {
    try {
      return FileChannel.open(path.resolve("lock"), CREATE, WRITE);
    } catch (IOException e) {
      HELD.remove(path);
      throw e;
    }
  }

  private static UserError inUse(Path path) {
    return new UserError(
        "Another Fleetwatch is using the data folder "
            + path
            + ". Stop it, or choose another folder with --data.");
  }
}
