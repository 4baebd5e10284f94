package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.tap.TapMetrics.Outcome;
import io.vertx.core.Context;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request, from its first byte to its response's last. Lives on one event loop. */
final class Relay implements Download.Witness {
  private static final long TICK_MILLIS = 1_000;
  private static final int MAX_RESENDS = 3;
  private static final Set<HttpMethod> SAFE =
      Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);

  private final Context context;
  private final HttpServerRequest request;
  private final ClientConnection.Turn turn;
  private final UpstreamClient upstream;
  private final Observer observer;
  private final @Nullable Injector injector;
  private final boolean generates;
  private final Lease memory;
  private final Upload upload;

  /** Whether the request waits for its whole body, because it may get logprobs injected. */
  private final boolean held;

  private @Nullable Injection injection;
  private @Nullable Observation observation;
  private @Nullable HttpClientRequest outgoing;
  private @Nullable Download download;
  private int ticksSinceSent;
  private int resends;
  private long ticker = -1;

  /** The error that the request got with logprobs, while its retry waits for an answer; else 0. */
  private int injectedStatus;

  private boolean halfClosed;
  private boolean over;

  Relay(
      Context context,
      HttpServerRequest request,
      ClientConnection.Turn turn,
      UpstreamClient upstream,
      Observer observer,
      @Nullable Injector injector) {
    this.context = context;
    this.request = request;
    this.turn = turn;
    this.upstream = upstream;
    this.memory = observer.memory().lease();
    this.observer = observer;
    this.injector = injector;
    this.generates = Routes.generates(request.method(), request.path());
    this.held = generates && injector != null && injector.draws(request.headers());
    this.upload =
        new Upload(request, turn, memory.part(), generates ? Observer.MAX_REQUEST : 0, this::read);
  }

  void start() {
    observer.began();
    request.response().closeHandler(closed -> finish(Outcome.CLIENT_LEFT));
    turn.onHalfClose(this::halfClose);
    upload.start();
    if (generates) {
      ticker = context.owner().setPeriodic(TICK_MILLIS, timer -> tick());
    } else if (request.method().equals(HttpMethod.POST)) {
      observer.missedSomething();
    }
    if (!held) {
      connect();
    }
  }

  @Override
  public void arrived() {
    if (observation != null) {
      observation.arrived();
    }
  }

  @Override
  public void relayed(byte[] bytes) {
    if (observation != null) {
      observation.feed(bytes);
    }
  }

  @Override
  public void ended(boolean whole) {
    finish(whole ? Outcome.RELAYED : halfClosed ? Outcome.CLIENT_LEFT : Outcome.UPSTREAM_FAILED);
  }

  private void halfClose() {
    halfClosed = true;
    if (outgoing != null && !over) {
      UpstreamConnection.halfClose(outgoing);
    }
  }

  private void read(@Nullable KeptBody body) {
    if (!generates || download != null) {
      return;
    }
    observation =
        new Observation(observer, turn.eventLoop(), request.headers(), body, memory.part());
    if (!held) {
      announce();
      return;
    }
    try {
      ExchangeRequest parsed = observation.request();
      if (injector != null && parsed != null && body != null && turn.trailers().isEmpty()) {
        Lease copy = memory.part();
        injection = injector.inject(String.valueOf(request.path()), parsed, body, copy);
        if (injection == null) {
          copy.close();
        }
      }
      if (injection != null) {
        observation.replaceRequest(injection.request());
      }
    } finally {
      connect();
    }
  }

  private void connect() {
    upstream.open(request).onSuccess(this::send).onFailure(this::fail);
  }

  private void send(HttpClientRequest opened) {
    if (over) {
      opened.reset();
      return;
    }
    outgoing = opened;
    ticksSinceSent = 0;
    boolean reused = UpstreamConnection.lendTo(opened);
    opened
        .response()
        .onSuccess(this::answer)
        .onFailure(
            cause -> {
              if (halfClosed) {
                // The upstream took the half-close for a client that has left, as most do.
                finish(Outcome.CLIENT_LEFT);
              } else if (reused && mayResend()) {
                resends++;
                resend();
              } else {
                fail(cause);
              }
            });
    if (injection == null) {
      upload.sendTo(opened);
    } else {
      injection.sendTo(opened);
    }
    if (halfClosed) {
      UpstreamConnection.halfClose(opened);
    }
    announce();
  }

  /**
   * A server may close an idle connection just as we write to it, and llama.cpp closes one after
   * every stream. That race is ours, so the client must not pay for it.
   */
  private boolean mayResend() {
    return !over
        && upload.canResend()
        && resends < MAX_RESENDS
        && ticksSinceSent <= 1
        && (generates || SAFE.contains(request.method()));
  }

  private void resend() {
    if (observation != null) {
      observation.withdraw();
    }
    upload.detach();
    outgoing = null;
    connect();
  }

  private void announce() {
    if (observation != null && outgoing != null) {
      observation.sent(outgoing.connection().remoteAddress());
    }
  }

  private void answer(HttpClientResponse response) {
    if (over) {
      return;
    }
    BodyFilter filter = null;
    if (injection != null) {
      if (response.statusCode() >= 400) {
        response.exceptionHandler(unread -> {});
        retryWithout(injection, response.statusCode());
        return;
      }
      filter = injection.answered(response);
    }
    settleRetry(response.statusCode() / 100 == 2);
    if (observation != null) {
      observation.answered(response.statusCode(), response.headers());
    }
    if (upload.ended()) {
      upload.forget();
    }
    download = new Download(context, response, request, filter, this);
    try {
      download.start();
    } catch (RuntimeException headNotRelayable) {
      finish(Outcome.UPSTREAM_FAILED);
      request.connection().close();
    }
  }

  private void retryWithout(Injection refused, int status) {
    injection = null;
    injectedStatus = status;
    refused.retrying(status);
    if (observation != null) {
      observation.replaceRequest(refused.original());
    }
    resend();
  }

  private void settleRetry(boolean served) {
    if (injector != null && injectedStatus != 0) {
      injector.retried(injectedStatus, served);
      injectedStatus = 0;
    }
  }

  private void settleInjection(Outcome outcome) {
    if (injection == null || injector == null) {
      return;
    }
    injection.release();
    boolean errorEvent = observation != null && observation.serverFailed();
    if (errorEvent || (outcome == Outcome.UPSTREAM_FAILED && outgoing != null)) {
      injector.failedForGood();
    } else if (outcome == Outcome.RELAYED) {
      injector.served();
    }
  }

  private void tick() {
    // A stale connection fails at once, so a prompt needn't be kept through a long generation.
    if (outgoing != null && ++ticksSinceSent > 1 && injection == null && upload.ended()) {
      upload.forget();
    }
    if (observation != null) {
      observation.tick();
    }
  }

  private void fail(Throwable cause) {
    if (!over) {
      finish(Outcome.UPSTREAM_FAILED);
      upstream.badGateway(request.response(), cause);
    }
  }

  private void finish(Outcome outcome) {
    if (over) {
      return;
    }
    over = true;
    context.owner().cancelTimer(ticker);
    if (download != null) {
      download.abandon();
    }
    if (outgoing != null && (outcome != Outcome.RELAYED || !upload.ended())) {
      // Closing the connection is what makes a server stop generating.
      outgoing.connection().close();
    }
    upload.discard();
    if (observation != null) {
      observation.end(outcome == Outcome.RELAYED);
    }
    settleInjection(outcome);
    if (outcome == Outcome.UPSTREAM_FAILED) {
      settleRetry(false);
    }
    memory.close();
    turn.end();
    observer.ended(outcome);
  }
}
