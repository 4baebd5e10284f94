package io.fleetwatch.schemas.registry;

import java.util.Optional;
import java.util.UUID;
import org.apache.avro.Schema;

/**
 * What a serde needs of a registry. Each method throws {@link RegistryException} when the registry
 * is at fault, so that an outage is never mistaken for a bad record.
 */
public interface SchemaRegistry {
  /** The id to write for a schema under a subject. */
  int idOf(String subject, Schema schema);

  /** Empty if the registry answers that there is no such Avro schema. */
  Optional<Schema> byId(int id);

  /** Empty if the registry answers that there is no such Avro schema. */
  Optional<Schema> byGuid(UUID guid);
}
