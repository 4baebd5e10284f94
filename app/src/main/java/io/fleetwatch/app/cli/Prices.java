package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.schemas.fleets.FleetId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The prices of an instance-hour that {@code --price} gave: one for all fleets, or one by name. */
final class Prices {
  private static final String ANY_FLEET = "";

  private final Map<String, Double> byResource = new LinkedHashMap<>();

  Prices(List<String> given) {
    for (String text : given) {
      int split = text.lastIndexOf('=');
      String price = text.substring(split + 1);
      if (!price.matches("\\d{1,12}(\\.\\d*)?|\\.\\d+")) {
        throw new UserError(
            "--price must be a number such as 4.10, or RESOURCE=4.10, not " + text + ".");
      }
      byResource.put(split < 0 ? ANY_FLEET : text.substring(0, split), Double.valueOf(price));
    }
  }

  @Nullable Double of(FleetId fleet) {
    return byResource.getOrDefault(fleet.getResource(), byResource.get(ANY_FLEET));
  }

  /** A misspelt name would otherwise give its fleet the price of the others. */
  void requireNamesAmong(List<FleetId> fleets) {
    List<String> names = fleets.stream().map(FleetId::getResource).toList();
    for (String name : byResource.keySet()) {
      if (!name.equals(ANY_FLEET) && !names.contains(name)) {
        throw new UserError(
            "--price names %s, but the fleets are: %s.".formatted(name, String.join(", ", names)));
      }
    }
  }
}
