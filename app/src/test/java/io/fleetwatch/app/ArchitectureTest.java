package io.fleetwatch.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.time.Instant;
import org.apache.avro.generic.GenericContainer;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("test-classes") && !location.contains("-test/"))
          .importPackages("io.fleetwatch");

  @Test
  void producersAndStreamsMeetOnlyInSchemasAndApp() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("schemas")
        .definedBy("io.fleetwatch.schemas..")
        .layer("producers")
        .definedBy("io.fleetwatch.producers..")
        .layer("streams")
        .definedBy("io.fleetwatch.streams..")
        .layer("simulator")
        .definedBy("io.fleetwatch.simulator..")
        .layer("app")
        .definedBy("io.fleetwatch.app..")
        .whereLayer("schemas")
        .mayNotAccessAnyLayer()
        .whereLayer("simulator")
        .mayOnlyAccessLayers("schemas")
        .whereLayer("producers")
        .mayOnlyAccessLayers("schemas")
        .whereLayer("streams")
        .mayOnlyAccessLayers("schemas")
        .check(PRODUCT);
  }

  @Test
  void streamsReadsNoClockAndCallsNoNetwork() {
    noClasses()
        .that()
        .resideInAPackage("io.fleetwatch.streams..")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage("java.net..", "io.vertx..", "software.amazon..")
        .check(PRODUCT);
  }

  @Test
  void theRulesKnowNothingOfKafkaStreams() {
    noClasses()
        .that()
        .haveNameMatching("io.fleetwatch.streams.*(Rule|Judge|Recomputation|Estimator|Diagnosis)")
        .should()
        .transitivelyDependOnClassesThat()
        .resideInAPackage("org.apache.kafka.streams..")
        .check(PRODUCT);
  }

  @Test
  void everyHandWrittenPackageIsNullChecked() {
    assertThat(
            PRODUCT.stream()
                .filter(
                    type -> type.isTopLevelClass() && !type.isAssignableTo(GenericContainer.class))
                .map(JavaClass::getPackage)
                .filter(p -> !p.isAnnotatedWith(NullMarked.class))
                .map(p -> p.getName()))
        .isEmpty();
  }
}
