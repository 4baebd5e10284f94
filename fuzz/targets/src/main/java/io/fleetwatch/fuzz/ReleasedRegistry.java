package io.fleetwatch.fuzz;

import io.fleetwatch.schemas.ReleasedSchemas;
import io.fleetwatch.schemas.registry.SchemaRegistry;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;

/** A registry in which a record's id is the number of a release. */
record ReleasedRegistry(Schema current) implements SchemaRegistry {
  private static final List<List<Schema>> RELEASES = ReleasedSchemas.load();

  @Override
  public int idOf(String subject, Schema schema) {
    return RELEASES.size();
  }

  @Override
  public Optional<Schema> byId(int id) {
    return id < 1 || id > RELEASES.size()
        ? Optional.empty()
        : RELEASES.get(id - 1).stream()
            .filter(schema -> schema.getFullName().equals(current.getFullName()))
            .findFirst();
  }

  @Override
  public Optional<Schema> byGuid(UUID guid) {
    return byId(guid.hashCode());
  }
}
