package io.fleetwatch.schemas;

import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.ClassSecurityValidator;

/**
 * The base of every generated record. Avro refuses to instantiate a class named by a schema unless
 * it is trusted, and this way ours are trusted before anyone can use one.
 */
public abstract class TrustedRecord extends SpecificRecordBase {
  private static final long serialVersionUID = 1;

  static {
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getName().startsWith("io.fleetwatch.schemas.")));
  }

  /** For a released constructor, which has no argument for a field that was added later. */
  protected final void putDefault(int position) {
    Schema.Field field = getSchema().getFields().get(position);
    SpecificData model = getSpecificData();
    // Avro caches the default, and a list or record in it must not be shared.
    put(position, model.deepCopy(field.schema(), model.getDefaultValue(field)));
  }
}
