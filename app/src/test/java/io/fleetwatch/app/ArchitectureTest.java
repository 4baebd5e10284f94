package io.fleetwatch.app;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fleetwatch.schemas.TrustedRecord;
import io.fleetwatch.streams.study.StudyProcessor;
import java.time.Instant;
import java.time.InstantSource;
import org.apache.avro.generic.GenericContainer;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  void theRulesKnowNothingOfKafkaStreamsOrClocks() {
    DescribedPredicate<JavaClass> rules =
        resideInAnyPackage(
                "..streams.lag.rules..",
                "..streams.tokens..",
                "..streams.study..",
                "..streams.elasticity..",
                "..streams.policies..",
                "..streams.replay..")
            .and(not(belongToAnyOf(StudyProcessor.class)))
            .or(nameMatching("io.fleetwatch.streams.*(Rule|Recomputation|Estimator|Diagnosis)"));
    noClasses()
        .that(rules)
        .should()
        .transitivelyDependOnClassesThat()
        .resideInAPackage("org.apache.kafka.streams..")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(InstantSource.class)
        .orShould()
        .callMethodWhere(
            target(nameMatching("now|nanoTime|currentTimeMillis"))
                .and(target(owner(resideInAPackage("java..")))))
        .check(PRODUCT);
  }

  @Test
  void noPackagesFormACycle() {
    slices()
        .matching("io.fleetwatch.(**)")
        .should()
        .beFreeOfCycles()
        // The entry point shares its package with UserError, and nothing depends on it.
        .ignoreDependency(equivalentTo(Main.class), alwaysTrue())
        // Every generated record extends it, and the catalogue beside it names those records.
        .ignoreDependency(alwaysTrue(), equivalentTo(TrustedRecord.class))
        .check(PRODUCT);
  }

  @Test
  void theSchedulingOfPollsKnowsNoSource() {
    noClasses()
        .that()
        .resideInAPackage("io.fleetwatch.producers.fleets")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.fleetwatch.producers.aws", "io.fleetwatch.producers.fleets.*")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({
    "app.web, app.service",
    "app.notify, streams.plumbing",
    "producers.probe, producers.tap",
    "producers.recordings, producers.fleets",
    "streams.lag.rules, streams.lag.state",
    "streams.lag.rules, streams.lag.alerts",
    "streams.lag.alerts, streams.lag.state"
  })
  void aPackageDoesNotReachInto(String user, String other) {
    assertThat(PRODUCT.containPackage("io.fleetwatch." + other)).as("%s exists", other).isTrue();
    noClasses()
        .that()
        .resideInAPackage("io.fleetwatch." + user + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fleetwatch." + other + "..")
        .check(PRODUCT);
  }

  @Test
  void noTwoClassesShareASimpleName() {
    assertThat(
            PRODUCT.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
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
