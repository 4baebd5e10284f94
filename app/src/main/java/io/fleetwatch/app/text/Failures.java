package io.fleetwatch.app.text;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** An exception as one sentence for a person. */
public final class Failures {
  private Failures() {}

  /** Its message, then those of its causes that add something. */
  public static String describe(Throwable failure) {
    List<String> parts = new ArrayList<>();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      boolean wrapper = cause instanceof ExecutionException || cause instanceof CompletionException;
      String message =
          cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
      if (!wrapper && parts.stream().noneMatch(part -> part.contains(message))) {
        parts.add(message);
      }
    }
    return String.join(": ", parts);
  }
}
