package io.fleetwatch.simulator.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.TreeMap;
import java.util.TreeSet;

/** Writes a request, and its generation as each server would. JSON is written with ' for ". */
public enum ReplyFormat {
  VLLM_CHAT("vllm", SamplingEngine.VLLM),
  /** With the ids of the prompt and of every listed token. */
  VLLM_CHAT_IDS("vllm", SamplingEngine.VLLM),
  VLLM_COMPLETIONS("vllm", SamplingEngine.VLLM),
  VLLM_RESPONSES("vllm", SamplingEngine.VLLM),
  /** As the collector inside the server sends it, which is never as a stream. */
  VLLM_COLLECTED("vllm", SamplingEngine.VLLM),
  GAUDI_CHAT_IDS("vllm-gaudi", SamplingEngine.VLLM_GAUDI),
  SGLANG_CHAT("sglang", SamplingEngine.SGLANG),
  SGLANG_NATIVE("sglang", SamplingEngine.SGLANG),
  TGI_NATIVE("tgi", SamplingEngine.TGI),
  LLAMACPP_CHAT("llamacpp", SamplingEngine.LLAMACPP),
  LLAMACPP_NATIVE("llamacpp", SamplingEngine.LLAMACPP),
  OLLAMA_NATIVE("ollama", SamplingEngine.OLLAMA),
  /** An unnamed server that turns out to be llama.cpp. */
  OPENAI_CHAT("openai", SamplingEngine.LLAMACPP),
  /** An unnamed server whose logprobs turn out to contain the temperature. */
  OPENAI_CHAT_TEMPERED("openai", SamplingEngine.SGLANG);

  /** What a deployment would give as its {@code engine}. */
  public final String declaredEngine;

  public final SamplingEngine engine;

  ReplyFormat(String declaredEngine, SamplingEngine engine) {
    this.declaredEngine = declaredEngine;
    this.engine = engine;
  }

  /** Whether a position's list, as written here, could show a better token. */
  public boolean reveals(int position, int listed, boolean stream) {
    return switch (this) {
      case VLLM_CHAT, VLLM_CHAT_IDS, GAUDI_CHAT_IDS, VLLM_RESPONSES -> listed > 1;
      case SGLANG_CHAT -> !stream || position % chunkSize() == 0;
      default -> true;
    };
  }

  public byte[] request(SamplerSettings settings, int listed, boolean stream) {
    String stated = fields(settings);
    String chat = "'messages':[],'logprobs':true,'top_logprobs':" + listed + "," + stated;
    String fields =
        switch (this) {
          case VLLM_COMPLETIONS, VLLM_COLLECTED -> "'logprobs':" + listed + "," + stated;
          case VLLM_RESPONSES -> "'input':'x','top_logprobs':" + listed + "," + stated;
          case VLLM_CHAT_IDS, GAUDI_CHAT_IDS ->
              chat + ",'return_token_ids':true,'return_tokens_as_token_ids':true";
          case SGLANG_NATIVE -> "'text':'x','sampling_params':{" + stated + "}";
          case TGI_NATIVE ->
              "'inputs':'x','parameters':{"
                  + (settings.temperature() == 0
                      ? "'do_sample':false"
                      : "'do_sample':true," + stated)
                  + "}";
          case LLAMACPP_NATIVE -> "'prompt':'x','n_probs':" + listed + "," + stated;
          case OLLAMA_NATIVE -> "'prompt':'x','options':{" + stated + "}";
          default -> chat;
        };
    return bytes("{'stream':" + (stream && this != VLLM_COLLECTED) + "," + fields + "}");
  }

  /** The settings that the engine has a field for. */
  private String fields(SamplerSettings settings) {
    boolean windowed = engine.stages.contains(SamplingEngine.Stage.WINDOW_PENALTIES);
    String fields =
        "'temperature':%s,'top_k':%d,'top_p':%s,'min_p':%s,'presence_penalty':%s,'frequency_penalty':%s,'%s':%s"
            .formatted(
                settings.temperature(),
                settings.topK(),
                settings.topP(),
                settings.minP(),
                settings.presence(),
                settings.frequency(),
                windowed ? "repeat_penalty" : "repetition_penalty",
                settings.repetition());
    if (engine != SamplingEngine.OLLAMA) {
      fields +=
          new TreeMap<>(settings.bias())
              .entrySet().stream()
                  .map(bias -> "'" + bias.getKey() + "':" + bias.getValue())
                  .collect(joining(",", ",'logit_bias':{", "}"));
    }
    fields += windowed ? "" : ",'min_tokens':" + settings.minTokens();
    return isVllm() && !settings.allowed().isEmpty()
        ? fields + ",'allowed_token_ids':" + new TreeSet<>(settings.allowed())
        : fields;
  }

  public byte[] response(Generation generation, int listed, boolean stream) {
    return new ReplyWriter(this, generation, listed, stream).write();
  }

  boolean isVllm() {
    return declaredEngine.startsWith("vllm");
  }

  boolean spellsIds() {
    return this == VLLM_CHAT_IDS || this == GAUDI_CHAT_IDS;
  }

  int chunkSize() {
    return this == SGLANG_NATIVE ? 64 : this == SGLANG_CHAT ? 3 : 1;
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
