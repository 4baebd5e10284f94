package io.fleetwatch.producers.probe;

import static io.fleetwatch.producers.probe.ProbeFiles.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A server's answers as a file. Its checksum is of the values, so the file may be laid out anew.
 */
public final class ReleaseFile {
  private static final String FORMAT = "fleetwatch-release";

  private ReleaseFile() {}

  public static void write(Path file, AnswerSheet sheet, boolean chat) throws IOException {
    ObjectNode root =
        ProbeFiles.start(FORMAT, chat)
            .put("saved_at", sheet.getTime().toString())
            .put("model", sheet.getModel())
            .put("fingerprint", sheet.getFingerprint())
            .put("prompts", sheet.getPrompts())
            .put("checksum", checksum(sheet.getAnswers()));
    ProbeFiles.write(file, root.set("answers", json(sheet.getAnswers())).toString());
  }

  public static AnswerSheet read(Path file, boolean chat) throws IOException {
    JsonNode root = ProbeFiles.read(file, FORMAT, "--save", chat);
    if (!root.path("prompts").asText().equals(FixedPrompts.ID)) {
      throw new IOException(
          "it answers other prompts than this version of Fleetwatch asks; save the release again");
    }
    List<FixedAnswer> answers =
        root.path("answers").valueStream().map(ReleaseFile::answer).toList();
    if (answers.isEmpty() || !root.path("checksum").asText().equals(checksum(answers))) {
      throw new IOException(
          "it is damaged: its answers don't match their checksum; restore it, or save the release again");
    }
    try {
      return new AnswerSheet(
          "",
          "saved",
          root.path("model").textValue(),
          root.path("fingerprint").textValue(),
          FixedPrompts.ID,
          Instant.parse(root.path("saved_at").asText()),
          answers);
    } catch (DateTimeParseException e) {
      throw new IOException("it is damaged: saved_at is not a time", e);
    }
  }

  private static ArrayNode json(List<FixedAnswer> answers) {
    ArrayNode all = JSON.createArrayNode();
    for (FixedAnswer answer : answers) {
      ArrayNode steps =
          all.addObject()
              .put("prompt", answer.getPrompt())
              .put("prompt_tokens", answer.getPromptTokens())
              .putArray("steps");
      for (AnswerStep step : answer.getSteps()) {
        ObjectNode one = steps.addObject().put("token", step.getToken());
        step.getListed().forEach(one.putArray("listed")::add);
        step.getLogprobs().forEach(one.putArray("logprobs")::add);
      }
    }
    return all;
  }

  private static FixedAnswer answer(JsonNode json) {
    return new FixedAnswer(
        json.path("prompt").intValue(),
        json.path("prompt_tokens").intValue(),
        json.path("steps").valueStream().map(ReleaseFile::step).toList());
  }

  private static AnswerStep step(JsonNode json) {
    return new AnswerStep(
        json.path("token").intValue(),
        json.path("listed").valueStream().map(JsonNode::intValue).toList(),
        json.path("logprobs").valueStream().map(JsonNode::floatValue).toList());
  }

  /** Of the numbers themselves, since versions of Java write one float in different ways. */
  private static String checksum(List<FixedAnswer> answers) {
    StringBuilder numbers = new StringBuilder();
    for (FixedAnswer answer : answers) {
      numbers.append(answer.getPrompt()).append(' ').append(answer.getPromptTokens()).append(' ');
      for (AnswerStep step : answer.getSteps()) {
        numbers.append(step.getToken()).append(step.getListed());
        // Adding zero turns -0.0, which some JSON tools rewrite, into 0.0.
        numbers.append(
            step.getLogprobs().stream().map(value -> Float.floatToIntBits(value + 0f)).toList());
      }
    }
    CRC32 crc = new CRC32();
    crc.update(numbers.toString().getBytes(UTF_8));
    return "%08x".formatted(crc.getValue());
  }
}
