package io.fleetwatch.app.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.receivers.Message;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Posts to one receiver. Nothing it returns holds the receiver's URL or credentials. */
final class Courier {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int KEPT_BYTES = 4096;
  private static final int SHOWN_CHARACTERS = 200;

  /** Redirects are not followed: they would carry a signed alert to wherever they point. */
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();

  private final Receiver receiver;
  private final Clock clock;

  Courier(Receiver receiver, Clock clock) {
    this.receiver = receiver;
    this.clock = clock;
  }

  ReceiverReply post(Message message) throws InterruptedException {
    return post(receiver.url(), message);
  }

  /** To another route of the same receiver. */
  ReceiverReply post(URI url, Message message) throws InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .header("Content-Type", "application/json")
            .header("User-Agent", "fleetwatch")
            .POST(HttpRequest.BodyPublishers.ofString(message.body()));
    message.headers().forEach(request::header);
    if (receiver.authorization() != null) {
      request.header("Authorization", receiver.authorization());
    }
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> exchange =
        client.sendAsync(
            request.build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                chunk ->
                    chunk.ifPresent(
                        bytes ->
                            reply.write(
                                bytes, 0, Math.min(bytes.length, KEPT_BYTES - reply.size())))));
    try {
      // The request's own timeout would stop at the headers, and a body can trickle for ever.
      HttpResponse<Void> response = exchange.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      return new ReceiverReply(
          response.statusCode(),
          shown(reply.toString(UTF_8)),
          response.headers().firstValue("Retry-After").map(this::delay).orElse(Duration.ZERO));
    } catch (TimeoutException | ExecutionException e) {
      return ReceiverReply.none(why(e));
    } finally {
      exchange.cancel(true);
    }
  }

  private Duration delay(String retryAfter) {
    if (retryAfter.matches("\\d{1,9}")) {
      return Duration.ofSeconds(Long.parseLong(retryAfter));
    }
    try {
      return Duration.between(
          clock.instant(), ZonedDateTime.parse(retryAfter, DateTimeFormatter.RFC_1123_DATE_TIME));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
  }

  /** Error pages like to quote the path, which is where a webhook's secret is. */
  private String shown(String reply) {
    URI url = receiver.url();
    String secrets =
        String.join(
            " ",
            url.getHost(),
            url.getRawPath(),
            url.getPath(),
            url.getRawQuery() == null ? "" : url.getRawQuery() + " " + url.getQuery(),
            receiver.authorization() == null ? "" : receiver.authorization());
    String text = reply;
    for (String part : secrets.split("[ /&=]", -1)) {
      text = part.length() < 4 ? text : text.replace(part, "***");
    }
    text = text.replaceAll("[\\p{C}\\s]+", " ").strip();
    return text.length() <= SHOWN_CHARACTERS ? text : text.substring(0, SHOWN_CHARACTERS) + "...";
  }

  /** In our own words, since an exception's message may name the address. */
  private static String why(Exception failure) {
    String why = "the connection broke";
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TimeoutException || cause instanceof HttpTimeoutException) {
        return "no answer in " + TIMEOUT.toSeconds() + " s";
      } else if (cause instanceof UnresolvedAddressException) {
        return "its host name does not resolve";
      } else if (cause instanceof SSLException) {
        return "TLS failed; check that it speaks TLS and that the JVM trusts its certificate";
      } else if (cause instanceof ConnectException) {
        why = "could not connect";
      }
    }
    return why;
  }
}
