package io.fleetwatch.schemas.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.tokens.TokenColumns.Packer;
import io.fleetwatch.schemas.tokens.TokenColumns.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class TokenColumnsTest {
  private final Packer packer = new Packer();

  @Test
  void theLayoutIsLittleEndianAndBestFirst() {
    packer.add(-2f, -2f, -1f);
    packer.add(-0.5f, new float[] {-0.5f}, 1, true);

    TokenBatch batch = packed();

    assertThat(hex(batch.getLogprobs())).isEqualTo("000000c0" + "000000bf");
    assertThat(hex(batch.getLists())).isEqualTo("02" + "81");
    assertThat(hex(batch.getAlternatives())).isEqualTo("000080bf" + "000000c0" + "000000bf");
  }

  @Test
  void unpacksRowsWithFiniteValuesAndTheirText() {
    packer.add(Float.NaN);
    packer.add(Float.NEGATIVE_INFINITY, Float.NaN, -3.4e38f, -1f);
    TokenBatch batch = packed();
    batch.setFirstPosition(256);
    batch.setTexts(List.of(new TokenText(1, "sun", "sea")));

    assertThat(TokenColumns.fault(batch)).isEmpty();
    assertThat(TokenColumns.unpack(batch))
        .containsExactly(
            new Row(256, null, List.of(), true, null, null),
            new Row(257, -9999f, List.of(-1f, -9999f), false, "sun", "sea"));
  }

  @Test
  void readsAColumnThatIsPartOfALargerBuffer() {
    packer.add(-1f, -2f);
    TokenBatch batch = packed();
    batch.setLogprobs(ByteBuffer.wrap(HexFormat.of().parseHex("ff000040c0ff"), 1, 4));

    assertThat(TokenColumns.unpack(batch).get(0).logprob()).isEqualTo(-3f);
  }

  @Test
  void anOverlongListKeepsItsBest() {
    float[] list = new float[300];
    for (int i = 0; i < list.length; i++) {
      list[i] = i - 300;
    }
    packer.add(-1f, list);
    packer.add(-2f, -2f);

    List<Row> rows = TokenColumns.unpack(packed());

    assertThat(rows.get(0).alternatives()).hasSize(127).startsWith(-1f).endsWith(-127f);
    assertThat(rows.get(1).alternatives()).containsExactly(-2f);
  }

  @Test
  void skippingStopsAtEveryTokenThatIsNotPlainlyBest() {
    packer.add(-1f, -1f, -2f);
    packer.add(-0.5f, -0.5f);
    packer.add(-3f, -0.1f, -3f, -4f);
    packer.add(-0.2f, -0.2f, -5f);
    packer.add(-0.7f, new float[] {-0.7f}, 1, true);
    packer.add(-0.8f);
    packer.add(Float.NaN, -0.9f);
    packer.add(-0.3f, -0.3f, -6f);
    TokenColumns token = TokenColumns.of(packed());

    List<String> stops = new ArrayList<>();
    int skipped = token.skipBest();
    while (token.next()) {
      stops.add(token.index() + ": " + token.logprob() + " under " + token.best());
      skipped += token.skipBest();
    }

    assertThat(stops)
        .containsExactly(
            "2: -3.0 under -0.1", "4: -0.7 under -0.7", "5: -0.8 under NaN", "6: NaN under -0.9");
    assertThat(skipped).isEqualTo(4);
  }

  @Test
  void findsColumnsThatDisagree() {
    assertThat(fault("000080bf", "0101", "")).contains("logprobs has 4 bytes");
    assertThat(fault("000080bf", "02", "000080bf")).contains("alternatives has 4 bytes");
    assertThat(fault("000080bf", "02", "000000c0000080bf")).contains("not best first");
    assertThat(fault("000080bf", "01", "0000c07f")).contains("token 0");
    assertThat(fault("000080ff", "00", "")).contains("infinite");
    assertThat(fault("", "00".repeat(257), "")).contains("over the limit of 256");
  }

  @Test
  void findsTextForATokenThatIsNotThere() {
    packer.add(-1f, -1f);
    TokenBatch batch = packed();
    batch.setTexts(List.of(new TokenText(1, "sun", null)));

    assertThat(TokenColumns.fault(batch).orElseThrow()).contains("index 1");
  }

  @Test
  void reasonsReduceToABoundedSet() {
    assertThat(Reason.of("unknown_field:wobble")).isEqualTo(Reason.UNKNOWN_FIELD);
    assertThat(Reason.of("something new")).isEqualTo(Reason.OTHER);
  }

  private TokenBatch packed() {
    TokenBatch batch = new TokenBatch();
    batch.setTexts(List.of());
    packer.packInto(batch);
    return batch;
  }

  private String fault(String logprobs, String lists, String alternatives) {
    TokenBatch batch = packed();
    batch.setLogprobs(ByteBuffer.wrap(HexFormat.of().parseHex(logprobs)));
    batch.setLists(ByteBuffer.wrap(HexFormat.of().parseHex(lists)));
    batch.setAlternatives(ByteBuffer.wrap(HexFormat.of().parseHex(alternatives)));
    return TokenColumns.fault(batch).orElseThrow();
  }

  private static String hex(ByteBuffer bytes) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.duplicate().get(copy);
    return HexFormat.of().formatHex(copy);
  }
}
