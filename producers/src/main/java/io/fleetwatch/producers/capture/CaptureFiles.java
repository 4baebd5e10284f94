package io.fleetwatch.producers.capture;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * The files under a location, which SageMaker lays out as {@code ENDPOINT/VARIANT/yyyy/mm/dd/hh}.
 */
public record CaptureFiles(CaptureLocation location, AwsClients aws) {
  private static final String LIST = "s3:ListBucket";
  private static final Pattern YEAR = Pattern.compile(".*(^|/)2\\d{3}/");
  private static final Pattern DATED = Pattern.compile("\\d{4}/\\d\\d/\\d\\d/\\d\\d/.*[^/]");
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("uuuu/MM/dd/HH/", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** The capture destination is two levels above the years. */
  private static final int DEEPEST = 2;

  private static final int MOST_FOLDERS = 200;
  private static final int MOST_FILES = 500_000;

  /** The folders that hold years: one for each variant. */
  public List<String> variants() {
    List<String> variants = new ArrayList<>();
    List<String> level = List.of(location.prefix());
    for (int depth = 0; depth <= DEEPEST; depth++) {
      if (level.size() > MOST_FOLDERS) {
        throw new IllegalStateException(
            "%s holds over %s folders. Name one endpoint's folder"
                .formatted(location, MOST_FOLDERS));
      }
      List<String> below = new ArrayList<>();
      for (String folder : level) {
        List<String> children = children(folder);
        if (children.stream().anyMatch(child -> YEAR.matcher(child).matches())) {
          variants.add(folder);
        } else {
          below.addAll(children);
        }
      }
      level = below;
    }
    return variants;
  }

  /** The keys in a variant's folders from the hour that holds the given time on, oldest first. */
  public List<String> since(String variant, Instant time) {
    List<String> keys =
        calling(
            LIST,
            () ->
                aws
                    .s3()
                    .listObjectsV2Paginator(
                        r ->
                            r.bucket(location.bucket())
                                .prefix(variant)
                                .startAfter(variant + HOUR.format(time)))
                    .contents()
                    .stream()
                    .map(S3Object::key)
                    .filter(key -> DATED.matcher(key.substring(variant.length())).matches())
                    .limit(MOST_FILES + 1L)
                    .toList());
    if (keys.size() > MOST_FILES) {
      throw new IllegalStateException(
          "%s holds over %s files since %s. Shorten lateness".formatted(variant, MOST_FILES, time));
    }
    return keys;
  }

  /** For a command. Empty if the file has been deleted since it was listed. */
  public Optional<ExchangeFile> open(String key) {
    return open(key, HeapShares.forCommand().lease());
  }

  Optional<ExchangeFile> open(String key, Lease memory) {
    return calling(
        "s3:GetObject",
        () -> {
          try {
            return Optional.of(
                ExchangeFile.open(
                    aws.s3().getObject(r -> r.bucket(location.bucket()).key(key)),
                    Long.MAX_VALUE,
                    memory));
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          }
        });
  }

  private List<String> children(String folder) {
    return calling(
        LIST,
        () ->
            aws
                .s3()
                .listObjectsV2Paginator(
                    r -> r.bucket(location.bucket()).prefix(folder).delimiter("/"))
                .commonPrefixes()
                .stream()
                .map(CommonPrefix::prefix)
                .limit(MOST_FOLDERS + 1L)
                .toList());
  }
}
