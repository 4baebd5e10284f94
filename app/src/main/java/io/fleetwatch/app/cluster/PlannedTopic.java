package io.fleetwatch.app.cluster;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * A topic as one installation wants it created.
 *
 * @param follows the topic whose partition count it takes instead, if that one exists already
 * @param replicas empty for the broker's default
 * @param required the settings without which it is not created
 * @param tuning the settings that it can do without
 */
public record PlannedTopic(
    String name,
    int partitions,
    Optional<String> follows,
    Optional<Integer> replicas,
    SortedMap<String, String> required,
    SortedMap<String, String> tuning) {

  /** Its partition count, given the counts of the topics that exist. */
  public int partitionsBeside(Map<String, Integer> existing) {
    return follows.map(existing::get).orElse(partitions);
  }

  /** Every choice of tuning settings to leave out, from none to all. */
  List<List<String>> concessions() {
    List<List<String>> choices = new ArrayList<>(List.of(List.of()));
    for (String setting : tuning.keySet()) {
      for (List<String> choice : List.copyOf(choices)) {
        List<String> larger = new ArrayList<>(choice);
        larger.add(setting);
        choices.add(larger);
      }
    }
    choices.sort(Comparator.comparingInt(List::size));
    return choices;
  }

  NewTopic request(Map<String, Integer> existing, List<String> leftOut) {
    Map<String, String> settings = new TreeMap<>(tuning);
    leftOut.forEach(settings::remove);
    settings.putAll(required);
    return new NewTopic(
            name, Optional.of(partitionsBeside(existing)), replicas.map(Integer::shortValue))
        .configs(settings);
  }
}
