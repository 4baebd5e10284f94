package io.fleetwatch.schemas;

import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a token record written with this version's schema. Avro generates no decoder for a record
 * with timestamps, and its general one costs more than judging the tokens does.
 */
final class TokenBatchReader {
  private static final Origin[] ORIGINS = Origin.values();
  private static final LogprobKind[] LOGPROB_KINDS = LogprobKind.values();

  private static final SamplerOrder[] ORDERS = SamplerOrder.values();
  private static final Ending[] ENDINGS = Ending.values();

  private TokenBatchReader() {}

  /**
   * The record, whose columns are views of {@code bytes}. Null if anything is unusual, so that
   * Avro's own reader decides what is wrong, if anything is.
   */
  static @Nullable TokenBatch read(byte[] bytes, int offset) {
    BodyReader in = new BodyReader(bytes, offset);
    try {
      TokenBatch batch = batch(in);
      return in.isAtEnd() ? batch : null;
    } catch (IndexOutOfBoundsException e) {
      return null;
    }
  }

  private static TokenBatch batch(BodyReader in) {
    TokenBatch batch = new TokenBatch();
    batch.setDeployment(in.readString());
    batch.setReplica(in.readOptionalString());
    batch.setModel(in.readOptionalString());
    batch.setFingerprint(in.readOptionalString());
    batch.setRunId(in.readOptionalString());
    batch.setOrigin(ORIGINS[in.readInt()]);
    batch.setExchangeId(in.readString());
    batch.setChoice(in.readInt());
    batch.setFirstPosition(in.readInt());
    batch.setStartedAt(Instant.ofEpochMilli(in.readLong()));
    batch.setTime(Instant.ofEpochMilli(in.readLong()));
    batch.setLast(in.readBoolean());
    batch.setDefaultsDeclared(in.readBoolean());
    batch.setSeesAllTraffic(in.readBoolean());
    batch.setQuiet(in.readBoolean());
    batch.setSampling(sampling(in));
    batch.setUnreported(in.readInt());
    batch.setLogprobs(in.readBytes());
    batch.setLists(in.readBytes());
    batch.setAlternatives(in.readBytes());
    batch.setTexts(texts(in));
    batch.setShifts(in.readPresence() ? in.readBytes() : null);
    batch.setNanLists(in.readPresence() ? indexes(in) : null);
    batch.setShortLists(in.readPresence() ? indexes(in) : null);
    batch.setEnding(in.readPresence() ? ENDINGS[in.readInt()] : null);
    batch.setRequestId(in.readOptionalString());
    return batch;
  }

  private static Sampling sampling(BodyReader in) {
    Sampling sampling = new Sampling();
    sampling.setGreedy(in.readBoolean());
    sampling.setLogprobs(LOGPROB_KINDS[in.readInt()]);
    sampling.setTemperature(in.readPresence() ? in.readDouble() : null);
    sampling.setTopK(in.readPresence() ? in.readInt() : null);
    sampling.setTopP(in.readPresence() ? in.readDouble() : null);
    sampling.setMinP(in.readPresence() ? in.readDouble() : null);
    sampling.setPenalties(penalties(in));
    sampling.setExcuse(in.readOptionalString());
    sampling.setJudgedFrom(in.readInt());
    sampling.setBiasRange(in.readDouble());
    sampling.setBiasReplayed(in.readBoolean());
    sampling.setOrder(in.readPresence() ? ORDERS[in.readInt()] : null);
    sampling.setFreshDraws(in.readBoolean());
    sampling.setMasked(in.readBoolean());
    sampling.setChosenLists(in.readBoolean());
    return sampling;
  }

  private static Map<String, Double> penalties(BodyReader in) {
    Map<String, Double> penalties = new HashMap<>();
    for (int block = in.readCount(); block > 0; block = in.readCount()) {
      for (int i = 0; i < block; i++) {
        penalties.put(in.readString(), in.readDouble());
      }
    }
    return penalties;
  }

  private static List<Integer> indexes(BodyReader in) {
    List<Integer> indexes = new ArrayList<>();
    for (int block = in.readCount(); block > 0; block = in.readCount()) {
      for (int i = 0; i < block; i++) {
        indexes.add(in.readInt());
      }
    }
    return indexes;
  }

  private static List<TokenText> texts(BodyReader in) {
    int block = in.readCount();
    List<TokenText> texts = new ArrayList<>(block);
    for (; block > 0; block = in.readCount()) {
      for (int i = 0; i < block; i++) {
        TokenText text = new TokenText();
        text.setIndex(in.readInt());
        text.setToken(in.readString());
        text.setBestToken(in.readOptionalString());
        texts.add(text);
      }
    }
    return texts;
  }
}
