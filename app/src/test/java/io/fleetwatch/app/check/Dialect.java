package io.fleetwatch.app.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.check.ReferenceSampler.Knobs;
import io.fleetwatch.app.check.ReferenceSampler.Order;
import io.fleetwatch.app.check.ReferenceSampler.Step;
import io.fleetwatch.producers.exchanges.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Writes the reference sampler's output as each server would. JSON is written with ' for ". */
enum Dialect {
  VLLM_CHAT(Engine.VLLM),
  VLLM_COMPLETIONS(Engine.VLLM),
  VLLM_RESPONSES(Engine.VLLM),
  SGLANG_CHAT(Engine.SGLANG),
  SGLANG_NATIVE(Engine.SGLANG),
  TGI_NATIVE(Engine.TGI),
  LLAMACPP_CHAT(Engine.LLAMACPP),
  LLAMACPP_NATIVE(Engine.LLAMACPP),
  OLLAMA_NATIVE(Engine.OLLAMA),
  OPENAI_CHAT(Engine.OPENAI);

  final Engine engine;

  Dialect(Engine engine) {
    this.engine = engine;
  }

  boolean isProcessed() {
    return engine == Engine.SGLANG || engine == Engine.TGI;
  }

  Order order() {
    return switch (engine) {
      case VLLM -> Order.TEMPERATURE_MIN_P_TOP_K_TOP_P;
      case LLAMACPP -> Order.TOP_K_TOP_P_MIN_P_TEMPERATURE;
      default -> Order.TEMPERATURE_TOP_K_TOP_P_MIN_P;
    };
  }

  /** Whether a position's list, as written here, could show a better token. */
  boolean reveals(int position, int listed, boolean stream) {
    return switch (this) {
      case VLLM_CHAT, VLLM_RESPONSES -> listed > 1;
      case SGLANG_CHAT -> !stream || position % chunkSize() == 0;
      default -> true;
    };
  }

  byte[] request(Knobs k, int listed, boolean stream) {
    String knobs =
        "'temperature':%s,'top_k':%d,'top_p':%s,'min_p':%s,'presence_penalty':%s,'min_tokens':%d,'logit_bias':{'%d':%s}"
            .formatted(
                k.temperature(),
                k.topK(),
                k.topP(),
                k.minP(),
                k.presencePenalty(),
                k.minTokens(),
                ReferenceSampler.BIASED,
                k.bias());
    String fields =
        switch (this) {
          case VLLM_COMPLETIONS -> "'prompt':'x','logprobs':" + listed + "," + knobs;
          case VLLM_RESPONSES -> "'input':'x','top_logprobs':" + listed + "," + knobs;
          case SGLANG_NATIVE -> "'text':'x','sampling_params':{" + knobs + "}";
          case TGI_NATIVE ->
              "'inputs':'x','parameters':{"
                  + (k.temperature() == 0 ? "'do_sample':false" : "'do_sample':true," + knobs)
                  + "}";
          case LLAMACPP_NATIVE -> "'prompt':'x','n_probs':" + listed + "," + knobs;
          case OLLAMA_NATIVE -> "'prompt':'x','options':{'repeat_penalty':1," + knobs + "}";
          default -> "'messages':[],'logprobs':true,'top_logprobs':" + listed + "," + knobs;
        };
    return bytes("{'stream':" + stream + "," + fields + "}");
  }

  byte[] response(List<Step> steps, int listed, boolean stream) {
    if (!stream) {
      return bytes(chunk(steps, steps.size(), listed, false));
    }
    StringBuilder body = new StringBuilder();
    for (int from = 0; from < steps.size(); from += chunkSize()) {
      int to = Math.min(from + chunkSize(), steps.size());
      String chunk = chunk(steps.subList(this == SGLANG_NATIVE ? 0 : from, to), to, listed, true);
      body.append(this == OLLAMA_NATIVE ? chunk + "\n" : "data: " + chunk + "\r\n\r\n");
    }
    if (this == VLLM_RESPONSES) {
      String whole = chunk(steps, steps.size(), listed, false);
      body.append("event: response.completed\ndata: {'type':'response.completed','response':");
      body.append(whole).append("}\n\n");
    }
    return bytes(body.toString());
  }

  private int chunkSize() {
    return this == SGLANG_NATIVE ? 64 : this == SGLANG_CHAT ? 3 : 1;
  }

  private String chunk(List<Step> steps, int soFar, int listed, boolean stream) {
    Function<Step, String> entry =
        step -> {
          Step owner = this == SGLANG_CHAT && stream ? steps.get(0) : step;
          String list = list(owner, listed, id -> "{" + token(owner, id) + "}");
          return "{" + token(step, step.emitted) + ",'top_logprobs':[" + list + "]}";
        };
    return switch (this) {
      case VLLM_COMPLETIONS ->
          "{'choices':[{'text':'x','logprobs':{'token_logprobs':"
              + array(steps, step -> value(step, step.emitted))
              + ",'top_logprobs':"
              + array(steps, s -> "{" + list(s, listed, id -> text(id) + ":" + value(s, id)) + "}")
              + "}}]}";
      case VLLM_RESPONSES ->
          stream
              ? "{'type':'response.output_text.delta','logprobs':" + array(steps, entry) + "}"
              : "{'output':[{'content':[{'logprobs':" + array(steps, entry) + "}]}]}";
      case SGLANG_NATIVE ->
          "{'meta_info':{'completion_tokens':"
              + soFar
              + ",'output_token_logprobs':"
              + array(steps, step -> tuple(step, step.emitted))
              + ",'output_top_logprobs':"
              + array(steps, step -> "[" + list(step, listed, id -> tuple(step, id)) + "]")
              + "}}";
      case TGI_NATIVE -> tgi(steps, soFar, listed, stream);
      case LLAMACPP_NATIVE -> "{'completion_probabilities':" + array(steps, entry) + "}";
      case OLLAMA_NATIVE -> "{'done':" + !stream + ",'logprobs':" + array(steps, entry) + "}";
      default ->
          "{'choices':[{"
              + (stream ? "'delta':{}" : "'message':{}")
              + ",'logprobs':{'content':"
              + array(steps, entry)
              + "}}]}";
    };
  }

  private String tgi(List<Step> steps, int soFar, int listed, boolean stream) {
    Function<Step, String> token = step -> "{" + token(step, step.emitted) + "}";
    Function<Step, String> top = s -> "[" + list(s, listed, id -> "{" + token(s, id) + "}") + "]";
    return stream
        ? "{'index':%d,'token':%s,'top_tokens':%s}"
            .formatted(soFar, token.apply(steps.get(0)), top.apply(steps.get(0)))
        : "{'details':{'tokens':%s,'top_tokens':%s}}"
            .formatted(array(steps, token), array(steps, top));
  }

  private String list(Step step, int listed, IntFunction<String> item) {
    List<Integer> ids = new ArrayList<>();
    if (engine == Engine.VLLM) {
      ids.add(step.emitted);
    }
    for (int rank = 0; rank < listed; rank++) {
      if (!ids.contains(step.ranked[rank])) {
        ids.add(step.ranked[rank]);
      }
    }
    StringJoiner list = new StringJoiner(",");
    ids.subList(0, this == VLLM_COMPLETIONS ? ids.size() : listed)
        .forEach(id -> list.add(item.apply(id)));
    return list.toString();
  }

  private String token(Step step, int id) {
    return (engine == Engine.LLAMACPP ? "'id':" + id + "," : "")
        + (engine == Engine.TGI ? "'text':" : "'token':")
        + text(id)
        + ",'logprob':"
        + value(step, id);
  }

  private static String tuple(Step step, int id) {
    return "[" + value(step, id) + "," + id + ",null]";
  }

  /** Spellings hold what could mislead a reader that is cut in the middle of them. */
  private static String text(int id) {
    return "'\u4e16\\'}\\\\" + id + "'";
  }

  private static String value(Step step, int id) {
    double value = step.logprobs[id];
    return value < -1e9 ? "-3.4e38" : Math.round(value * 1e6) + "e-6";
  }

  private static String array(List<Step> steps, Function<Step, String> item) {
    return steps.stream().map(item).collect(joining(",", "[", "]"));
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
