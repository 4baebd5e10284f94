package io.fleetwatch.producers.capture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far a location has been followed, kept in a file. Losing the file costs a second reading of
 * recent files, which the audit counts once, and whatever came before those.
 */
final class Bookmark {
  private static final Logger LOG = LoggerFactory.getLogger(Bookmark.class);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final CaptureLocation location;
  private final Set<String> published = new HashSet<>();
  private Instant listedAt;

  /** What the file says of this location, or else a bookmark at the given time. */
  Bookmark(Path file, CaptureLocation location, Instant now) {
    this.file = file;
    this.location = location;
    this.listedAt = now;
    try {
      JsonNode saved = Files.exists(file) ? JSON.readTree(file.toFile()) : JSON.missingNode();
      if (location.toString().equals(saved.path("location").asText())) {
        listedAt = Instant.parse(saved.path("listed_at").asText());
        saved.path("published").forEach(key -> published.add(key.asText()));
      }
    } catch (IOException | DateTimeParseException e) {
      LOG.warn("A Data Capture bookmark is unreadable, so following starts afresh: file={}", file);
    }
  }

  /** Every file that existed at this time has been published. */
  Instant listedAt() {
    return listedAt;
  }

  boolean has(String key) {
    return published.contains(key);
  }

  void add(String key) {
    published.add(key);
  }

  /** Forgets the keys that listings no longer reach. */
  void keepOnly(Set<String> listed) {
    published.retainAll(listed);
  }

  void advanceTo(Instant time) {
    listedAt = time;
  }

  void save() {
    Path next = file.resolveSibling(file.getFileName() + ".next");
    try {
      Files.createDirectories(file.toAbsolutePath().getParent());
      JSON.writeValue(
          next.toFile(),
          Map.of(
              "location",
              location.toString(),
              "listed_at",
              listedAt.toString(),
              "published",
              published));
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("Can't save the bookmark " + file, e);
    }
  }
}
