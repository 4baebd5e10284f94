package io.fleetwatch.simulator.llm;

import io.fleetwatch.simulator.llm.LlmQuirks.Fault;
import io.fleetwatch.simulator.llm.SimulatedModel.Candidate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * One rank's continuous batch, kept as vLLM keeps it. A step's budget of tokens goes to the running
 * requests first, and then to those that wait. A newcomer takes a vacated row, and the last row
 * fills any other gap. A request that ends its prefill moves behind those that decode.
 */
final class SimulatedBatch {
  /** One request. */
  static final class Row {
    private final SimulatedReply reply;
    private final RowSettings settings;
    private final SplittableRandom random;
    private final int promptTokens;
    private final int maxTokens;
    private final int[] said = new int[SimulatedModel.WORDS.size()];
    private int previous;
    private int prefilled;

    Row(SimulatedReply reply, RowSettings settings, String prompt, int maxTokens, long seed) {
      this.reply = reply;
      this.settings = settings;
      this.random = new SplittableRandom(seed);
      this.promptTokens = 1 + (int) prompt.chars().filter(letter -> letter == ' ').count();
      this.maxTokens = maxTokens;
      this.previous = Math.floorMod(prompt.hashCode(), SimulatedModel.WORDS.size());
    }

    int length() {
      return promptTokens + maxTokens;
    }

    private boolean decodes() {
      return prefilled == promptTokens;
    }

    private boolean isOver() {
      return reply.abandoned() || reply.emitted() == maxTokens;
    }
  }

  private final SimulatedModel model;
  private final int budget;
  private final Fault fault;
  private final Deque<Row> waiting = new ArrayDeque<>();
  private final List<Row> rows = new ArrayList<>();
  private final Map<Integer, Set<Integer>> masksLeftBehind = new HashMap<>();

  /** The sampler's copy of each row's settings. */
  private List<RowSettings> onDevice = List.of();

  SimulatedBatch(SimulatedModel model, int budget, Fault fault) {
    this.model = model;
    this.budget = budget;
    this.fault = fault;
  }

  void add(Row row) {
    waiting.add(row);
  }

  boolean isEmpty() {
    return waiting.isEmpty() && rows.isEmpty();
  }

  /** Settles who takes part in the next step, and returns how many prompt tokens it computes. */
  int schedule() {
    List<Row> running = rows.stream().filter(row -> !row.isOver()).toList();
    int forPrompts = budget - (int) running.stream().filter(Row::decodes).count();
    int left = forPrompts;
    List<Row> prefilling = new ArrayList<>(running.stream().filter(row -> !row.decodes()).toList());
    for (Row row : prefilling) {
      left -= prefill(row, left);
    }
    Deque<Row> joining = new ArrayDeque<>();
    while (left > 0 && !waiting.isEmpty()) {
      Row row = waiting.remove();
      left -= prefill(row, left);
      joining.add(row);
    }
    boolean changed = running.size() < rows.size() || !joining.isEmpty();
    prefilling.addAll(joining);
    seat(joining);
    for (Row row : prefilling) {
      int last = rows.size() - 1;
      if (row.decodes() && rows.contains(row) && !prefilling.contains(rows.get(last))) {
        Collections.swap(rows, rows.indexOf(row), last);
      }
    }
    if (changed || fault != Fault.STALE_ROWS) {
      onDevice = rows.stream().map(row -> row.settings).toList();
    }
    return forPrompts - left;
  }

  /**
   * Gives each row that decodes a token, and tells whether any got one.
   *
   * @param leaking whether each row is sampled at the temperature of the next
   */
  boolean sample(boolean leaking) {
    boolean masks = rows.stream().anyMatch(row -> !row.settings.allowed().isEmpty());
    boolean moved = false;
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (row.decodes() && !row.isOver() && !row.reply.congested()) {
        RowSettings settings = onDevice.get(i);
        if (leaking) {
          settings = settings.at(onDevice.get((i + 1) % rows.size()).temperature());
        }
        if (masks && settings.allowed().isEmpty()) {
          settings = settings.allowing(masksLeftBehind.getOrDefault(i, Set.of()));
        }
        advance(row, settings);
        moved = true;
      }
    }
    return moved;
  }

  private void seat(Deque<Row> joining) {
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i).isOver()) {
        masksLeftBehind.remove(i);
        if (!joining.isEmpty()) {
          rows.set(i, joining.remove());
        }
      }
    }
    for (int i = rows.size() - 1; i >= 0; i--) {
      if (rows.get(i).isOver()) {
        Row last = rows.remove(rows.size() - 1);
        if (i < rows.size()) {
          rows.set(i, last);
          if (fault == Fault.STALE_MASK) {
            masksLeftBehind.put(rows.size(), last.settings.allowed());
          }
        }
      }
    }
    rows.addAll(joining);
  }

  private static int prefill(Row row, int most) {
    int chunk = Math.max(0, Math.min(most, row.promptTokens - row.prefilled));
    row.prefilled += chunk;
    return chunk;
  }

  private void advance(Row row, RowSettings settings) {
    List<Candidate> ranked = model.after(row.previous);
    row.previous = settings.draw(ranked, row.said, row.random);
    row.said[row.previous]++;
    int rank = 0;
    while (ranked.get(rank).word() != row.previous) {
      rank++;
    }
    row.reply.emit(ranked, rank);
    if (row.reply.emitted() == row.maxTokens) {
      row.reply.end(row.promptTokens);
    }
  }
}
