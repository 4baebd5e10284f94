package io.fleetwatch.producers.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.RecordingSink;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.testing.Moto;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

class DataCaptureTest {
  private static final Instant T0 = Instant.parse("2026-12-31T23:30:00Z");
  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("uuuu/MM/dd/HH/mm-ss-SSS").withZone(ZoneOffset.UTC);

  private final AwsClients aws = new AwsClients(AwsAccess.standIn("us-east-1", Moto.endpoint()));
  private final String bucket = "capture-" + UUID.randomUUID();
  private final SimulatedClock clock = new SimulatedClock(T0);
  private final RecordingSink sink = new RecordingSink();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  @TempDir private Path folder;

  @BeforeEach
  void createBucket() {
    aws.s3().createBucket(r -> r.bucket(bucket));
  }

  @AfterEach
  void close() {
    aws.close();
  }

  @Test
  void findsLateFilesAndNewVariantsAndPublishesEachFileOnce() {
    put("A", T0.minus(ofHours(5)), "too-old");
    put("A", T0, "first");
    CaptureFollower follower = follower();
    follower.poll();
    clock.advance(ofMinutes(45));
    put("A", T0.minus(ofMinutes(10)), "late");
    put("A", clock.instant(), "next-year");
    put("B", clock.instant(), "new-variant");

    follower.poll();
    follower.poll();

    assertThat(ids()).containsExactly("first", "late", "next-year", "new-variant");
    assertThat(sink.all(Topics.TOKENS)).extracting(TokenBatch::getDeployment).containsOnly("chat");
  }

  @Test
  void resumesAfterARestartButNotBeyondWhatTheAuditRemembers() {
    put("A", T0, "before");
    follower().poll();
    clock.advance(ofHours(6));
    put("A", T0.plus(ofHours(1)), "while-down");
    follower().poll();
    clock.advance(ofHours(30));
    put("A", T0.plus(ofHours(7)), "forgotten");
    put("A", T0.plus(ofHours(20)), "remembered");

    follower().poll();

    assertThat(ids()).containsExactly("before", "while-down", "remembered");
  }

  @Test
  void aFileThatKafkaDidNotTakeIsReadAgainHoweverLate() {
    put("A", T0, "kept");
    CaptureFollower follower = follower();
    sink.down = true;
    follower.poll();
    clock.advance(ofHours(4));
    follower.poll();
    assertThat(meters.get("fleetwatch.capture.staleness").gauge().value()).isEqualTo(4 * 3600);

    sink.down = false;
    follower.poll();

    assertThat(ids()).containsExactly("kept");
    assertThat(meters.get("fleetwatch.capture.failures").counter().count()).isEqualTo(2);
  }

  @Test
  void badLinesAndABrokenBookmarkCostNoGoodLine() throws IOException {
    Files.writeString(folder.resolve("chat.json"), "{\"location\": ");
    write("A", T0, "not json\n" + line("good", T0));

    follower().poll();

    assertThat(ids()).containsExactly("good");
    assertThat(meters.get("fleetwatch.capture.rejected.lines").counter().count()).isEqualTo(1);
  }

  private CaptureFollower follower() {
    return new CaptureFollower(
        new CaptureFiles(CaptureLocation.parse("s3://" + bucket + "/dump/chat"), aws),
        ofHours(1),
        DeploymentProfile.of("chat", Engine.VLLM),
        folder.resolve("chat.json"),
        sink,
        clock,
        meters);
  }

  private List<String> ids() {
    return sink.all(Topics.TOKENS).stream().map(TokenBatch::getExchangeId).toList();
  }

  private void put(String variant, Instant time, String id) {
    write(variant, time, line(id, time));
  }

  private void write(String variant, Instant time, String text) {
    String key =
        "dump/chat/%s/%s-%s.jsonl".formatted(variant, NAME.format(time), UUID.randomUUID());
    aws.s3().putObject(r -> r.bucket(bucket).key(key), RequestBody.fromString(text));
  }

  private static String line(String id, Instant time) {
    String request = "{\"prompt\":\"Hi\",\"temperature\":0,\"logprobs\":2}";
    String response =
        """
        {"choices":[{"index":0,"text":"a","finish_reason":"stop","logprobs":{"tokens":["a"],
        "token_logprobs":[-0.1],"top_logprobs":[{"a":-0.1,"b":-3.0}]}}]}
        """;
    return """
    {"captureData":{"endpointInput":{"data":"%s","encoding":"BASE64"},\
    "endpointOutput":{"data":"%s","encoding":"BASE64"}},\
    "eventMetadata":{"eventId":"%s","inferenceTime":"%s"},"eventVersion":"0"}
    """
        .formatted(base64(request), base64(response), id, time);
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
