package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.tap.TapMetrics.Outcome;
import io.vertx.core.Context;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetSocket;

/** A protocol upgrade, such as a WebSocket. Its bytes go both ways unread. */
final class Tunnel implements Download.Witness {
  private final Context context;
  private final HttpServerRequest request;
  private final UpstreamClient upstream;
  private final Observer observer;
  private boolean over;

  Tunnel(Context context, HttpServerRequest request, UpstreamClient upstream, Observer observer) {
    this.context = context;
    this.request = request;
    this.upstream = upstream;
    this.observer = observer;
  }

  void start() {
    observer.began();
    upstream.open(request).onSuccess(this::ask).onFailure(this::fail);
  }

  @Override
  public void relayed(byte[] bytes) {}

  @Override
  public void ended(boolean whole) {
    finish(whole ? Outcome.RELAYED : Outcome.UPSTREAM_FAILED);
  }

  private void ask(HttpClientRequest outgoing) {
    Runnable clientLeft =
        () -> {
          finish(Outcome.CLIENT_LEFT);
          outgoing.connection().close();
        };
    if (request.response().closed()) {
      clientLeft.run();
      return;
    }
    request.response().closeHandler(closed -> clientLeft.run());
    outgoing.putHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE);
    outgoing.putHeader(HttpHeaders.UPGRADE, request.getHeader(HttpHeaders.UPGRADE));
    outgoing.connect().onSuccess(this::answer).onFailure(this::fail);
  }

  private void answer(HttpClientResponse response) {
    if (response.statusCode() != 101) {
      new Download(context, response, request, null, this).start();
      return;
    }
    request.response().headers().addAll(response.headers());
    NetSocket server = response.netSocket().pause();
    observer.tunnelOpened();
    server.closeHandler(
        closed -> {
          observer.tunnelClosed();
          finish(Outcome.RELAYED);
        });
    request
        .toNetSocket()
        .onFailure(failure -> server.close())
        .onSuccess(
            client -> {
              client.pipeTo(server);
              server.pipeTo(client);
            });
  }

  private void fail(Throwable cause) {
    if (!over) {
      finish(Outcome.UPSTREAM_FAILED);
      upstream.badGateway(request.response(), cause);
    }
  }

  private void finish(Outcome outcome) {
    if (!over) {
      over = true;
      observer.ended(outcome);
    }
  }
}
