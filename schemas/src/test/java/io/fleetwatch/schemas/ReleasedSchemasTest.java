package io.fleetwatch.schemas;

import static org.apache.avro.SchemaNormalization.parsingFingerprint64;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fleetwatch.schemas.registry.RegistryClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;
import org.junit.jupiter.api.Test;

/**
 * Every record, on a topic or in a store, stays readable in both directions across all releases.
 */
class ReleasedSchemasTest {
  private static final List<List<Schema>> RELEASES = ReleasedSchemas.load();
  private static final List<Schema> RELEASED = RELEASES.stream().flatMap(List::stream).toList();
  private static final List<Schema> CURRENT =
      new ClassFileImporter()
          .importPackages("io.fleetwatch.schemas").stream()
              .filter(
                  type ->
                      type.isAssignableTo(TrustedRecord.class)
                          && !type.isEquivalentTo(TrustedRecord.class))
              .map(type -> Records.schemaOf(type.reflect().asSubclass(TrustedRecord.class)))
              .sorted(Comparator.comparing(Schema::getFullName))
              .toList();

  @Test
  void everyRecordIsFullyCompatibleWithEveryReleaseOfIt() {
    assertThat(CURRENT)
        .allSatisfy(
            now ->
                assertThat(RELEASED)
                    .filteredOn(old -> old.getFullName().equals(now.getFullName()))
                    .allSatisfy(
                        old -> {
                          assertThat(faults(now, old)).as("reading a release").isEmpty();
                          assertThat(faults(old, now)).as("read by a release").isEmpty();
                        }));
  }

  @Test
  void noReleasedRecordIsGone() {
    assertThat(CURRENT)
        .map(Schema::getFullName)
        .containsAll(RELEASED.stream().map(Schema::getFullName).toList());
  }

  @Test
  void everyRecordThatThisVersionWritesIsInTheRepository() throws IOException {
    Path next = Path.of("target", (RELEASES.size() + 1) + ".avsc");
    Files.createDirectories(next.getParent());
    Files.writeString(
        next,
        new ObjectMapper()
                .readTree(RegistryClient.portableText(Schema.createUnion(CURRENT)))
                .toPrettyString()
            + "\n");

    assertThat(CURRENT)
        .filteredOn(
            schema ->
                RELEASED.stream()
                    .noneMatch(old -> parsingFingerprint64(old) == parsingFingerprint64(schema)))
        .map(Schema::getFullName)
        .as(
            "changed records; copy schemas/%s to schemas/src/main/resources/io/fleetwatch/schemas/released",
            next)
        .isEmpty();
  }

  @Test
  void everyRecordAndFieldIsDocumented() {
    assertThat(CURRENT)
        .isNotEmpty()
        .allSatisfy(
            schema -> {
              assertThat(schema.getDoc()).as(schema.getName()).isNotBlank();
              assertThat(schema.getFields())
                  .filteredOn(field -> field.doc() == null)
                  .as(schema.getName())
                  .isEmpty();
            });
  }

  private static List<Incompatibility> faults(Schema reader, Schema writer) {
    return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
        .getResult()
        .getIncompatibilities();
  }
}
