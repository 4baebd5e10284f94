package io.fleetwatch.schemas;

import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import java.util.List;

/**
 * Writes the bytes that Avro would for a record of violations. Avro generates no encoder for a
 * record with a timestamp, and in a leak storm its general one is much of the audit's work.
 */
final class ViolationBatchWriter {
  private static final int USUAL_HEAD_BYTES = 192;
  private static final int USUAL_VIOLATION_BYTES = 32;

  private ViolationBatchWriter() {}

  static byte[] write(byte[] header, ViolationBatch batch) {
    List<Violation> violations = batch.getViolations();
    BodyWriter out =
        new BodyWriter(header, USUAL_HEAD_BYTES + USUAL_VIOLATION_BYTES * violations.size());
    out.writeString(batch.getDeployment());
    out.writeOptionalString(batch.getReplica());
    out.writeOptionalString(batch.getModel());
    out.writeOptionalString(batch.getFingerprint());
    out.writeOptionalString(batch.getRunId());
    out.writeString(batch.getExchangeId());
    out.writeInt(batch.getChoice());
    out.writeLong(batch.getTime().toEpochMilli());
    if (!violations.isEmpty()) {
      out.writeInt(violations.size());
      violations.forEach(violation -> write(out, violation));
    }
    out.writeInt(0);
    return out.written();
  }

  @SuppressWarnings("EnumOrdinal") // Avro writes a symbol as its place in the schema.
  private static void write(BodyWriter out, Violation violation) {
    out.writeInt(violation.getKind().ordinal());
    out.writeInt(violation.getPosition());
    out.writeOptionalString(violation.getToken());
    out.writeFloat(violation.getLogprob());
    out.writeOptionalString(violation.getBestToken());
    out.writeFloat(violation.getBestLogprob());
    out.writeFloat(violation.getGap());
  }
}
