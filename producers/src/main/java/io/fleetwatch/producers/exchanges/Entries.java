package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.SerializableString;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parses the ways in which servers write tokens and their alternatives. */
final class Entries {
  private static final int MOST_BYTES = 128;

  /** Far more than a reply holds, and quick to refuse. */
  private static final int MAX_ENTRIES = 1 << 19;

  private static final SerializableString[] USUAL_ORDER =
      Json.usualOrder("token", "logprob", "bytes", "top_logprobs");

  private final Tab memory;
  private int count;

  Entries(Tab memory) {
    this.memory = memory;
  }

  /** Parses one element of an array of entries. */
  private interface Element {
    void read(TokenEntry entry) throws IOException, UnreadableException;
  }

  /** An array of tokens, each an object that may hold its own list, or an SGLang tuple. */
  List<TokenEntry> tokens(JsonParser parser) throws IOException, UnreadableException {
    return array(parser, entry -> token(parser, entry, entry));
  }

  TokenEntry token(JsonParser parser) throws IOException {
    TokenEntry entry = new TokenEntry();
    token(parser, entry, entry);
    return entry;
  }

  /** An array of lists, one for each token. The entries have nothing but their lists. */
  List<TokenEntry> lists(JsonParser parser) throws IOException, UnreadableException {
    return array(parser, entry -> list(parser, entry));
  }

  List<TokenEntry> logprobs(JsonParser parser) throws IOException, UnreadableException {
    return array(parser, entry -> entry.logprob = (float) Json.number(parser));
  }

  List<TokenEntry> spellings(JsonParser parser) throws IOException, UnreadableException {
    return array(parser, entry -> entry.name(Json.text(parser)));
  }

  /** An array of ids, with -1 for whatever is none; null for any other value. */
  static int @Nullable [] ids(JsonParser parser, Tab memory)
      throws IOException, UnreadableException {
    if (!Json.isArray(parser)) {
      return null;
    }
    IntStream.Builder ids = IntStream.builder();
    for (int count = 0; Json.element(parser); count++) {
      if (count == Trees.MAX_VALUES) {
        throw new UnreadableException("over the limit of " + Trees.MAX_VALUES + " token ids");
      }
      // The builder's chunks double, and are copied at the end.
      memory.add(3L * Integer.BYTES);
      ids.add(Json.natural(parser));
    }
    return ids.build().toArray();
  }

  /** An array of lists of plain values, one for each token. */
  List<TokenEntry> valueLists(JsonParser parser) throws IOException, UnreadableException {
    return array(
        parser,
        entry -> {
          if (Json.isArray(parser)) {
            while (Json.element(parser)) {
              entry.list(Json.number(parser), -1, null);
            }
          }
        });
  }

  /** Gives each token its id, if the two line up. */
  static void identify(List<TokenEntry> tokens, int @Nullable [] ids) {
    for (int i = 0; ids != null && ids.length == tokens.size() && i < ids.length; i++) {
      tokens.get(i).id = ids[i] >= 0 ? ids[i] : tokens.get(i).id;
    }
  }

  /** Gives each token its list. If the two don't line up, no list can be trusted. */
  static List<TokenEntry> zip(List<TokenEntry> tokens, List<TokenEntry> lists) {
    for (int i = 0; lists.size() == tokens.size() && i < tokens.size(); i++) {
      tokens.get(i).listFrom(lists.get(i));
    }
    return tokens;
  }

  /** One list: an array of tokens, or a map from spelling to logprob. */
  static void list(JsonParser parser, TokenEntry owner) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      for (String text; (text = Json.member(parser)) != null; ) {
        owner.list(Json.number(parser), -1, Json.shortened(text, Json.MAX_TEXT));
      }
    } else if (Json.isArray(parser)) {
      while (Json.element(parser)) {
        token(parser, owner, null);
      }
    }
  }

  /** Reads a token into {@code emitted}, or without one, onto the owner's list. */
  private static void token(JsonParser parser, TokenEntry owner, @Nullable TokenEntry emitted)
      throws IOException {
    double value = Double.NaN;
    int id = -1;
    String text = null;
    if (parser.isExpectedStartArrayToken()) {
      for (int i = 0; Json.element(parser); i++) {
        switch (i) {
          case 0 -> value = Json.number(parser);
          case 1 -> id = Json.natural(parser);
          case 2 -> text = Json.text(parser);
          default -> parser.skipChildren();
        }
      }
    } else if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser, USUAL_ORDER)) != null; ) {
        switch (name) {
          case "token", "text" -> text = Json.text(parser);
          case "bytes" -> text = withBytes(text, parser);
          case "logprob", "log_prob" -> value = Json.number(parser);
          case "id" -> id = Json.natural(parser);
          case "prob" -> {
            value = Math.log(Json.number(parser));
            owner.linear = true;
          }
          case "top_logprobs", "top_probs" -> {
            if (emitted == null) {
              parser.skipChildren();
            } else {
              list(parser, emitted);
            }
          }
          default -> parser.skipChildren();
        }
      }
    }
    if (emitted == null) {
      owner.list(value, id, text);
    } else {
      emitted.logprob = (float) value;
      emitted.id = id;
      emitted.name(text);
    }
  }

  private List<TokenEntry> array(JsonParser parser, Element element)
      throws IOException, UnreadableException {
    List<TokenEntry> entries = new ArrayList<>();
    if (Json.isArray(parser)) {
      while (Json.element(parser)) {
        if (++count > MAX_ENTRIES) {
          throw new UnreadableException("over the limit of " + MAX_ENTRIES + " logprob entries");
        }
        TokenEntry entry = new TokenEntry();
        element.read(entry);
        memory.add(entry.heapSize());
        entries.add(entry);
      }
    }
    return entries;
  }

  /** Every part of a character reads as U+FFFD, so such a token is spelled by its bytes. */
  private static @Nullable String withBytes(@Nullable String text, JsonParser parser)
      throws IOException {
    if (text == null || text.indexOf('\uFFFD') < 0 || !parser.isExpectedStartArrayToken()) {
      parser.skipChildren();
      return text;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    while (Json.element(parser)) {
      int next = Json.natural(parser);
      if (bytes.size() < MOST_BYTES) {
        bytes.write(next);
      }
    }
    // Some servers give the bytes of U+FFFD itself, which say no more.
    return bytes.size() == 0 || Arrays.equals(bytes.toByteArray(), text.getBytes(UTF_8))
        ? text
        : "bytes:" + HexFormat.of().withPrefix("\\x").formatHex(bytes.toByteArray());
  }
}
