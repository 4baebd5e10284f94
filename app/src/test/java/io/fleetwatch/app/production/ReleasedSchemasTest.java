package io.fleetwatch.app.production;

import static org.apache.avro.SchemaNormalization.parsingFingerprint64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fleetwatch.app.embedded.Compatibility;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.ReleasedSchemas;
import io.fleetwatch.schemas.TrustedRecord;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.registry.RegistryClient;
import io.fleetwatch.streams.plumbing.StateSerde;
import io.fleetwatch.testing.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.avro.Schema;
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
            schema ->
                assertThat(
                        Compatibility.FULL_TRANSITIVE.faults(
                            schema,
                            RELEASED.stream()
                                .filter(old -> old.getFullName().equals(schema.getFullName()))
                                .toList()))
                    .isEmpty());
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
        Http.parse(RegistryClient.portableText(Schema.createUnion(CURRENT))).toPrettyString()
            + "\n");

    assertThat(CURRENT)
        .filteredOn(
            schema ->
                RELEASED.stream()
                    .noneMatch(old -> parsingFingerprint64(old) == parsingFingerprint64(schema)))
        .map(Schema::getFullName)
        .as(
            "changed records; copy app/%s to schemas/src/main/resources/io/fleetwatch/schemas/released",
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

  @Test
  void stateFromANewerVersionIsRefusedByName() {
    assertThatThrownBy(
            () -> new StateSerde<>(Alert.class).deserializer().deserialize("t", new byte[20]))
        .hasMessageContaining("Run the newer Fleetwatch");
  }
}
