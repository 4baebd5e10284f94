package io.fleetwatch.app.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Http;
import io.vertx.core.Vertx;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApiTest {
  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void refusesToListenBeyondLoopbackWithoutAToken() {
    assertThatThrownBy(
            () -> new Api(vertx, ConfigFile.parse("").http(), new ListenAddress("0.0.0.0", 0)))
        .isInstanceOf(UserError.class)
        .hasMessageContainingAll("http.token", "http.allow_unauthenticated");
  }

  @Test
  void namesAPortThatIsTaken() {
    int port = api("").url().getPort();

    assertThatThrownBy(
            () -> new Api(vertx, ConfigFile.parse("").http(), new ListenAddress("127.0.0.1", port)))
        .isInstanceOf(UserError.class)
        .hasMessageContaining("Can't listen on 127.0.0.1:" + port);
  }

  @ParameterizedTest
  @CsvSource({
    "Bearer s3cret, 200",
    "bearer s3cret, 200",
    "Bearer s3cre, 401",
    "s3cret, 401",
    "Bearer, 401"
  })
  void dataNeedsTheToken(String authorization, int status) {
    Api api = api("token: s3cret");

    assertThat(Http.get(api.url() + "/api/v1/data", "Authorization", authorization).status())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"/api/v1/data", "//api/v1/data", "/open/../api/v1/data", "/%61pi/v1/data"})
  void noSpellingOfAPathAvoidsTheToken(String path) throws IOException {
    assertThat(statusLine(api("token: s3cret"), "GET " + path + " HTTP/1.1\r\nHost: localhost"))
        .contains("401");
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site, cross-site, 403",
    "Sec-Fetch-Site, same-site, 403",
    "Sec-Fetch-Site, same-origin, 200",
    "Origin, https://other.example, 403",
    "Origin, null, 403",
    "User-Agent, curl, 200"
  })
  void refusesWritesFromOtherSites(String header, String value, int status) {
    assertThat(Http.post(api("").url() + "/api/v1/data", "x", header, value).status())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"other.example, 403", "localhost:8080, 200", "[::1]:8080, 200", "watch.example, 200"})
  void anOpenApiAnswersOnlyToItsOwnNames(String host, String status) throws IOException {
    assertThat(
            statusLine(
                api("public_url: 'https://watch.example'"),
                "GET /api/v1/data HTTP/1.1\r\nHost: " + host))
        .contains(status);
  }

  @Test
  void takesABodyAsBytesWhateverCurlCallsIt() {
    String body = "{\"a\": \"100%&=\"}".repeat(10_000);

    Http.Response response =
        Http.post(
            api("").url() + "/api/v1/data",
            body,
            "Content-Type",
            "application/x-www-form-urlencoded");

    assertThat(response.json().asInt()).isEqualTo(body.length());
  }

  @Test
  void refusesADeclaredOversizedBodyBeforeItIsSent() throws IOException {
    assertThat(
            statusLine(
                api("max_body_mb: 1"),
                "POST /api/v1/data HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000"))
        .contains("413");
  }

  @Test
  void refusesChunkedBodiesOverTheLimitAndKeepsServing() throws Exception {
    URI url = URI.create(api("max_body_mb: 1").url() + "/api/v1/data");
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[2 << 20])))
            .build();
    HttpClient client = HttpClient.newHttpClient();

    for (int i = 0; i < 6; i++) {
      assertThat(client.send(request, BodyHandlers.discarding()).statusCode()).isEqualTo(413);
    }
  }

  @Test
  void servesTls() throws Exception {
    Certificate own = Certificate.LOOPBACK;
    Api api = api("tls: {certificate: %s, key: %s}".formatted(own.certificate(), own.key()));

    var response =
        HttpClient.newBuilder()
            .sslContext(own.trusting())
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(api.url() + "/api/v1/data")).build(),
                BodyHandlers.ofString());

    assertThat(api.url()).hasScheme("https");
    assertThat(response.body()).isEqualTo("1\n");
  }

  @Test
  void aMissingRouteIsUnavailableUntilEveryPartHasStarted() {
    Api api = api("");
    assertThat(Http.get(api.url() + "/api/v1/later").status()).isEqualTo(503);

    api.started();

    assertThat(Http.get(api.url() + "/api/v1/later").status()).isEqualTo(404);
  }

  private Api api(String http) {
    Api api =
        new Api(
            vertx,
            ConfigFile.parse("http: {" + http + "}").http(),
            ListenAddress.ANY_LOOPBACK_PORT);
    api.get("/api/v1/data", request -> Reply.ok(new IntNode(1)));
    api.post("/api/v1/data", (request, body) -> Reply.ok(new IntNode(body.length)));
    return api;
  }

  private static String statusLine(Api api, String head) throws IOException {
    try (Socket socket = new Socket(api.url().getHost(), api.url().getPort())) {
      socket.getOutputStream().write((head + "\r\n\r\n").getBytes(US_ASCII));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))
          .readLine();
    }
  }
}
