package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.web.views.View.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One list of the API.
 *
 * @param timed whether its items have times, and so whether it takes a range
 * @param filters the first of which is the field that the view groups by
 */
record Listing<T>(
    String name,
    Supplier<View<T>> view,
    Function<T, ObjectNode> json,
    boolean timed,
    List<Filter<T>> filters) {

  /** The parameters that are not filters on a field. */
  List<String> commonParameters() {
    return timed
        ? List.of("id", "since", "until", "limit", "cursor")
        : List.of("id", "limit", "cursor");
  }

  List<String> parameters() {
    List<String> names = new ArrayList<>(filters.stream().map(Filter::name).toList());
    names.addAll(commonParameters());
    return names;
  }

  ObjectNode answer(Query query) {
    Span range = query.range();
    int limit = query.limit();
    Set<String> ids = Set.copyOf(query.all("id", id -> id));
    Predicate<T> wanted =
        filters.stream().map(filter -> filter.test(query)).reduce(item -> true, Predicate::and);
    View<T> source = view.get();
    List<Item<T>> found =
        source
            .items(range, query.one("cursor", cursor -> Position.ofCursor(name, cursor)))
            .filter(item -> ids.isEmpty() || ids.contains(item.position().key()))
            .filter(item -> wanted.test(item.value()))
            .limit(limit + 1L)
            .toList();

    ObjectNode page = JsonNodeFactory.instance.objectNode();
    ArrayNode items = page.putArray("items");
    for (Item<T> item : found.subList(0, Math.min(limit, found.size()))) {
      items.addObject().put("id", item.position().key()).setAll(json.apply(item.value()));
    }
    page.put("next", found.size() > limit ? found.get(limit - 1).position().cursor(name) : null);
    return page.put("truncated", source.truncated(range, filters.get(0).wanted(query)));
  }
}
