package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.exchanges.ParsedLine.BatchInput;
import io.fleetwatch.producers.exchanges.ParsedLine.BatchOutput;
import io.fleetwatch.producers.exchanges.ParsedLine.Half;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Pairs the input and output lines of OpenAI-style batch jobs by {@code custom_id}, across files
 * and in either order. A line is held until its other half comes.
 */
public final class BatchPairs {
  /** Besides what a line's own parts were charged. */
  private static final long LINE_HEAP_SIZE = 1024;

  /**
   * A line whose other half never came.
   *
   * @param losesTokens false for an input line, since a job may have failed or skipped it
   */
  public record Unpaired(String file, long line, boolean losesTokens, String reason) {}

  private record Waiting(String file, long line, Half half, Lease memory) {}

  private final Lease memory;
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();

  /** A reply judged by another request's settings would be falsely accused, so none is guessed. */
  private final Set<String> ambiguous = new HashSet<>();

  /** {@code memory} is charged for the lines that wait. */
  public BatchPairs(Lease memory) {
    this.memory = memory.part();
  }

  /** In the order in which they were read. */
  public List<Unpaired> unpaired() {
    return waiting.values().stream()
        .map(
            each ->
                each.half() instanceof BatchOutput
                    ? new Unpaired(
                        each.file(),
                        each.line(),
                        true,
                        "no input line has its custom_id, so the settings are unknown;"
                            + " give the batch's input too")
                    : new Unpaired(
                        each.file(),
                        each.line(),
                        false,
                        "no output line has its custom_id; give the batch's output and errors too"))
        .toList();
  }

  /**
   * The exchange that this line completes, if it does.
   *
   * @param held is what the line is charged to now, and then holds the whole exchange
   */
  Optional<Exchange> pair(String file, long line, Half half, Lease held)
      throws UnreadableException {
    Waiting other = waiting.remove(half.customId());
    if (other != null) {
      long size = other.memory().held();
      other.memory().close();
      if (half instanceof BatchInput in && other.half() instanceof BatchOutput out) {
        held.take(size);
        return Optional.of(out.answering().apply(in.request()));
      }
      if (half instanceof BatchOutput out && other.half() instanceof BatchInput in) {
        held.take(size);
        return Optional.of(out.answering().apply(in.request()));
      }
      memory.take(LINE_HEAP_SIZE);
      ambiguous.add(half.customId());
    }
    if (ambiguous.contains(half.customId())) {
      throw new UnreadableException(
          "two input lines or two output lines share its custom_id, so none is judged;"
              + " give each batch's input and output next to each other");
    }
    waiting.put(half.customId(), new Waiting(file, line, half, room(held.held())));
    return Optional.empty();
  }

  private Lease room(long size) throws UnreadableException {
    Lease room = memory.part();
    try (Lease spare = memory.part()) {
      room.take(LINE_HEAP_SIZE + size);
      // As much again must stay free, or the other halves could not be read.
      spare.take(memory.held());
    } catch (OverBudgetException e) {
      room.close();
      if (e.fitsAlone()) {
        throw e;
      }
      throw new UnreadableException(
          "there is no memory to hold it until its other half comes;"
              + " give the batch's input before its output, or raise the heap (-Xmx)");
    }
    return room;
  }
}
