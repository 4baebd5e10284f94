package io.fleetwatch.producers.tap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts members out of JSON as it streams by, and leaves every other byte as it was. A parser would
 * have to hold whole documents back, and writing them again would respell numbers and escapes.
 */
final class MemberFilter implements BodyFilter {
  /** A longer name is none of ours, and is let through without waiting for its end. */
  private static final int MAX_NAME = 256;

  private enum State {
    COPYING,
    /** Holding a member's name back, to see whether the member stays. */
    NAMING,
    /** Between the colon and a value that becomes null. */
    NULLING,
    SKIPPING
  }

  private final @Nullable String array;
  private final Set<String> members;
  private final boolean leaveNull;
  private final boolean lineByLine;
  private final int watchedDepth;

  private final StringBuilder held = new StringBuilder();
  private final StringBuilder rootString = new StringBuilder();
  private State state = State.COPYING;
  private int depth;
  private boolean inString;
  private boolean escaped;
  private boolean inArray;
  private boolean inWatchedObject;
  private boolean needsComma;

  /**
   * Makes a filter for one body.
   *
   * @param array the root's array whose objects hold the members, or null for the root itself
   * @param leaveNull whether a member stays, with null for its value
   * @param lineByLine whether each line holds its own document, perhaps after a prefix
   */
  MemberFilter(@Nullable String array, Set<String> members, boolean leaveNull, boolean lineByLine) {
    this.array = array;
    this.members = members;
    this.leaveNull = leaveNull;
    this.lineByLine = lineByLine;
    this.watchedDepth = array == null ? 1 : 3;
  }

  @Override
  public byte[] apply(byte[] bytes) {
    Output out = new Output(bytes.length);
    for (byte b : bytes) {
      accept((char) (b & 0xFF), out);
    }
    return out.toByteArray();
  }

  @Override
  public byte[] end() {
    Output out = new Output(0);
    release(out);
    return out.toByteArray();
  }

  private void accept(char c, Output out) {
    if (lineByLine && (c == '\n' || c == '\r')) {
      release(out);
      state = State.COPYING;
      depth = 0;
      inString = escaped = inWatchedObject = false;
      out.write(c);
    } else if (inString) {
      inString = escaped || c != '"';
      escaped = !escaped && c == '\\';
      if (depth == 1 && inString && rootString.length() < MAX_NAME) {
        rootString.append(c);
      }
      pass(c, out);
    } else if (inWatchedObject && depth == watchedDepth && (c == ',' || c == '}' || c == ':')) {
      punctuate(c, out);
    } else {
      pass(c, out);
      nest(c);
    }
  }

  private void nest(char c) {
    if (c == '"' && depth > 0) {
      inString = true;
      rootString.setLength(0);
    } else if (c == '{' || (c == '[' && depth > 0)) {
      depth++;
      if (depth == 2) {
        inArray = c == '[' && array != null && array.contentEquals(rootString);
      }
      if (depth == watchedDepth && c == '{' && (array == null || inArray)) {
        inWatchedObject = true;
        needsComma = false;
        state = State.NAMING;
      }
    } else if ((c == '}' || c == ']') && depth > 0) {
      depth--;
    }
  }

  private void punctuate(char c, Output out) {
    if (c == ':') {
      if (state == State.NAMING && isUnwanted(held.toString().strip())) {
        if (leaveNull) {
          release(out);
          out.write(c);
        }
        held.setLength(0);
        state = leaveNull ? State.NULLING : State.SKIPPING;
      } else {
        release(out);
        pass(c, out);
      }
      return;
    }
    release(out);
    if (c == ',') {
      state = State.NAMING;
    } else {
      state = State.COPYING;
      inWatchedObject = false;
      depth--;
      out.write(c);
    }
  }

  private boolean isUnwanted(String quotedName) {
    return quotedName.length() > 2
        && members.contains(quotedName.substring(1, quotedName.length() - 1));
  }

  private void pass(char c, Output out) {
    switch (state) {
      case COPYING -> out.write(c);
      case NAMING -> {
        if (held.append(c).length() > MAX_NAME) {
          release(out);
        }
      }
      case NULLING -> {
        if (Character.isWhitespace(c)) {
          out.write(c);
        } else {
          out.write("null");
          state = State.SKIPPING;
        }
      }
      case SKIPPING -> {}
    }
  }

  /** Lets the member whose name is held stay. */
  private void release(Output out) {
    if (state == State.NAMING) {
      if (needsComma) {
        out.write(',');
      }
      out.write(held.toString());
      held.setLength(0);
      needsComma = true;
      state = State.COPYING;
    }
  }

  /** Bytes are carried as the characters of the same value. */
  private static final class Output extends ByteArrayOutputStream {
    Output(int capacity) {
      super(capacity);
    }

    void write(String bytes) {
      writeBytes(bytes.getBytes(ISO_8859_1));
    }
  }
}
