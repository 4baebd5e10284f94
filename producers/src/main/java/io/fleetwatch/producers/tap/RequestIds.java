package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.Exchange;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Keeps servers' request ids apart, since findings are gathered by them. Ollama has only a thousand
 * ids, and a client of vLLM can choose its own. Safe for many threads.
 */
final class RequestIds {
  private static final int REMEMBERED = 4096;

  private final Set<String> recent = new LinkedHashSet<>();

  /** The server's id, followed by the tap's own if another exchange has had it lately. */
  synchronized String distinct(String servers, String own) {
    boolean repeated = recent.remove(servers);
    recent.add(servers);
    if (recent.size() > REMEMBERED) {
      recent.remove(recent.iterator().next());
    }
    if (!repeated) {
      return servers;
    }
    String both = servers + "#" + own;
    return both.length() <= Exchange.MAX_NAME ? both : own;
  }
}
