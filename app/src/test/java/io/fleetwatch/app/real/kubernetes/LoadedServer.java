package io.fleetwatch.app.real.kubernetes;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Stands in for a fleet's pods: it answers slowly while they get more requests than they can take.
 */
final class LoadedServer implements AutoCloseable {
  private static final Duration SLOW = Duration.ofSeconds(2);
  private static final Duration RATE_WINDOW = Duration.ofSeconds(2);
  private static final int RATE_FOR_A_POD = 14;

  private record Request(Instant time, boolean slow) {}

  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 256);

  LoadedServer(IntSupplier readyPods) throws IOException {
    server.createContext(
        "/",
        exchange -> {
          boolean slow = rate() > RATE_FOR_A_POD * readyPods.getAsInt();
          requests.add(new Request(Instant.now(), slow));
          var unused =
              timer.schedule(
                  () -> answer(exchange), slow ? SLOW.toMillis() : 0, TimeUnit.MILLISECONDS);
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Requests a second, of late. */
  double rate() {
    return (double) since(Instant.now().minus(RATE_WINDOW)).count() / RATE_WINDOW.toSeconds();
  }

  double slowPercentSince(Instant time) {
    return 100.0 * since(time).filter(Request::slow).count() / since(time).count();
  }

  @Override
  public void close() {
    server.stop(0);
    timer.shutdownNow();
  }

  private Stream<Request> since(Instant time) {
    return requests.stream().filter(request -> request.time().isAfter(time));
  }

  private static void answer(HttpExchange exchange) {
    try (exchange) {
      exchange.sendResponseHeaders(204, -1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
