package io.fleetwatch.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Field;
import org.apache.avro.specific.SpecificData;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A program that calls a release's all-arguments constructor still gets a whole record. */
class ReleasedConstructorsTest {
  static List<Named<Schema>> released() {
    return ReleasedSchemas.load().stream()
        .flatMap(List::stream)
        .map(schema -> Named.of(schema.getName(), schema))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("released")
  void keepsItsArgumentsAndGivesNewerFieldsTheirDefaults(Schema released) throws Exception {
    Class<? extends TrustedRecord> type =
        Class.forName(released.getFullName()).asSubclass(TrustedRecord.class);
    Object[] arguments =
        released.getFields().stream().map(f -> value(f.schema(), f.pos())).toArray();
    List<Constructor<?>> constructors =
        Arrays.stream(type.getConstructors())
            .filter(constructor -> constructor.getParameterCount() == arguments.length)
            .toList();
    assertThat(constructors).as("list each release in src/main/velocity/record.vm").hasSize(1);

    TrustedRecord built = type.cast(constructors.get(0).newInstance(arguments));

    for (Field field : built.getSchema().getFields()) {
      assertThat(built.get(field.pos()))
          .as(field.name())
          .isEqualTo(
              released.getField(field.name()) == null
                  ? built.getSpecificData().getDefaultValue(field)
                  : arguments[released.getField(field.name()).pos()]);
    }
  }

  /** A value that differs from one position to the next, so that swapped arguments show. */
  private static Object value(Schema schema, int position) {
    return switch (schema.getType()) {
      case UNION ->
          value(schema.getTypes().stream().filter(t -> !t.isNullable()).toList().get(0), position);
      case RECORD -> SpecificData.get().newRecord(null, schema);
      case ENUM -> SpecificData.get().createEnum(schema.getEnumSymbols().get(0), schema);
      case ARRAY -> List.of(position);
      case MAP -> Map.of("position", position);
      case STRING -> "field " + position;
      case BYTES -> ByteBuffer.allocate(position);
      case BOOLEAN -> position % 2 == 0;
      case INT -> position;
      case LONG -> schema.getLogicalType() == null ? position + 1L : Instant.ofEpochMilli(position);
      case FLOAT -> position + 0.5f;
      case DOUBLE -> position + 0.5;
      case FIXED, NULL -> throw new IllegalArgumentException("No field has the type " + schema);
    };
  }
}
