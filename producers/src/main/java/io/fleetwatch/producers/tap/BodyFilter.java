package io.fleetwatch.producers.tap;

import java.io.ByteArrayOutputStream;

/** Changes one body as it streams by, in pieces that may be cut anywhere. */
interface BodyFilter {
  byte[] apply(byte[] bytes);

  /** What was still held back when the body ended. */
  byte[] end();

  default BodyFilter andThen(BodyFilter next) {
    BodyFilter first = this;
    return new BodyFilter() {
      @Override
      public byte[] apply(byte[] bytes) {
        return next.apply(first.apply(bytes));
      }

      @Override
      public byte[] end() {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        rest.writeBytes(next.apply(first.end()));
        rest.writeBytes(next.end());
        return rest.toByteArray();
      }
    };
  }
}
