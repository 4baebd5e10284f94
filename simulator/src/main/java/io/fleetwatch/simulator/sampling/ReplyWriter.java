package io.fleetwatch.simulator.sampling;

import io.fleetwatch.simulator.sampling.Generation.Candidate;
import io.fleetwatch.simulator.sampling.Generation.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Writes one response's body. It goes straight to bytes, since a scorecard has a hundred million
 * tokens written. JSON is written here with ' for ".
 */
final class ReplyWriter {
  private final ReplyFormat format;
  private final Generation generation;
  private final int listed;
  private final boolean stream;
  private byte[] body;
  private int size;

  ReplyWriter(ReplyFormat format, Generation generation, int listed, boolean stream) {
    this.format = format;
    this.generation = generation;
    this.listed = listed;
    this.stream = stream && format != ReplyFormat.VLLM_COLLECTED;
    body = new byte[48 * (listed + 3) * (generation.positions().size() + 1)];
  }

  byte[] write() {
    List<Position> all = generation.positions();
    boolean events = stream && format != ReplyFormat.OLLAMA_NATIVE;
    int step = stream ? format.chunkSize() : all.size();
    for (int from = 0; from < all.size(); from += step) {
      int to = Math.min(from + step, all.size());
      put(events ? "data: {" : "{");
      if (from == 0 && format.spellsIds()) {
        put("'prompt_token_ids':" + generation.prompt() + ",");
      }
      members(all.subList(format == ReplyFormat.SGLANG_NATIVE ? 0 : from, to), to, stream);
      put(events ? "}\r\n\r\n" : "}\n");
    }
    if (stream && format == ReplyFormat.VLLM_RESPONSES) {
      put("event: response.completed\ndata: {'type':'response.completed','response':{");
      members(all, all.size(), false);
      put("}}\n\n");
    }
    return Arrays.copyOf(body, size);
  }

  private void members(List<Position> positions, int soFar, boolean chunk) {
    switch (format) {
      case VLLM_COMPLETIONS -> {
        array("'choices':[{'text':'x','logprobs':{'tokens':", positions, at -> text(at.emitted()));
        array(",'token_logprobs':", positions, at -> value(at.emitted()));
        array(",'top_logprobs':", positions, this::bySpelling).put("}}]");
      }
      case VLLM_COLLECTED -> {
        array("'choices':[{'collected':{'logprobs':", positions, at -> value(at.emitted()));
        array(",'top_logprobs':", positions, at -> array("", list(at), this::value));
        array(",'ids':", positions, at -> number(at.emitted().id()));
        array(",'top_ids':", positions, at -> array("", list(at), token -> number(token.id())));
        put(",'in_prompt':" + new TreeSet<>(generation.prompt()) + "}}]");
      }
      case VLLM_RESPONSES -> {
        if (chunk) {
          entries("'type':'response.output_text.delta','logprobs':", positions);
        } else {
          entries("'output':[{'content':[{'logprobs':", positions).put("}]}]");
        }
      }
      case SGLANG_NATIVE -> {
        put("'meta_info':{'completion_tokens':").number(soFar);
        array(",'output_token_logprobs':", positions, at -> tuple(at.emitted()));
        array(",'output_top_logprobs':", positions, at -> array("", list(at), this::tuple))
            .put("}");
      }
      case TGI_NATIVE -> {
        if (chunk) {
          put("'index':").number(soFar).put(",'token':").object(positions.get(0).emitted());
          array(",'top_tokens':", list(positions.get(0)), this::object);
        } else {
          array("'details':{'tokens':", positions, at -> object(at.emitted()));
          array(",'top_tokens':", positions, at -> array("", list(at), this::object)).put("}");
        }
      }
      case LLAMACPP_NATIVE -> entries("'completion_probabilities':", positions);
      case OLLAMA_NATIVE ->
          put(chunk ? "'done':false" : "'done':true").entries(",'logprobs':", positions);
      default -> {
        put(chunk ? "'choices':[{'delta':{}" : "'choices':[{'message':{}");
        entries(",'logprobs':{'content':", positions).put("}}]");
      }
    }
  }

  private ReplyWriter entries(String before, List<Position> positions) {
    boolean repeatsFirstList = stream && format == ReplyFormat.SGLANG_CHAT;
    return array(
        before,
        positions,
        at -> {
          put("{").fields(at.emitted());
          array(",'top_logprobs':", list(repeatsFirstList ? positions.get(0) : at), this::object)
              .put("}");
        });
  }

  /**
   * vLLM lists the emitted token first, and its chat then cuts the list to the length asked for.
   */
  private List<Candidate> list(Position at) {
    if (!format.isVllm()) {
      return at.top().subList(0, listed);
    }
    boolean whole = format == ReplyFormat.VLLM_COMPLETIONS || format == ReplyFormat.VLLM_COLLECTED;
    List<Candidate> list = new ArrayList<>(listed + 1);
    list.add(at.emitted());
    for (int rank = 0; rank < listed && (whole || list.size() < listed); rank++) {
      if (at.top().get(rank).id() != at.emitted().id()) {
        list.add(at.top().get(rank));
      }
    }
    return list;
  }

  /** Of two ids with one spelling, the later one's value stands. */
  private void bySpelling(Position at) {
    Map<String, Candidate> tokens = new LinkedHashMap<>();
    list(at).forEach(token -> tokens.put(generation.vocabulary().spelling(token.id()), token));
    String separator = "{";
    for (Candidate token : tokens.values()) {
      put(separator).text(token);
      put(":").value(token);
      separator = ",";
    }
    put("}");
  }

  private void object(Candidate token) {
    put("{").fields(token);
    put("}");
  }

  private void fields(Candidate token) {
    if (format == ReplyFormat.LLAMACPP_CHAT || format == ReplyFormat.LLAMACPP_NATIVE) {
      put("'id':").number(token.id()).put(",");
    }
    put(format == ReplyFormat.TGI_NATIVE ? "'text':" : "'token':").text(token);
    put(",'logprob':").value(token);
  }

  private void tuple(Candidate token) {
    put("[").value(token);
    put(",").number(token.id()).put(",null]");
  }

  private void text(Candidate token) {
    if (format.spellsIds()) {
      put("'token_id:").number(token.id()).put("'");
    } else {
      byte[] quoted = generation.vocabulary().quoted(token.id());
      reserve(quoted.length);
      System.arraycopy(quoted, 0, body, size, quoted.length);
      size += quoted.length;
    }
  }

  private void value(Candidate token) {
    if (Double.isNaN(token.logprob())) {
      put("NaN");
    } else if (token.logprob() < -1e9) {
      put("-3.4e38");
    } else {
      put("-").number(Math.round(Math.max(0, -token.logprob()) * 1e6)).put("e-6");
    }
  }

  private <T> ReplyWriter array(String before, List<T> items, Consumer<T> item) {
    put(before).put("[");
    for (int i = 0; i < items.size(); i++) {
      put(i == 0 ? "" : ",");
      item.accept(items.get(i));
    }
    return put("]");
  }

  private ReplyWriter number(long number) {
    return put(Long.toString(number));
  }

  private ReplyWriter put(String ascii) {
    reserve(ascii.length());
    for (int i = 0; i < ascii.length(); i++) {
      char c = ascii.charAt(i);
      body[size + i] = (byte) (c == '\'' ? '"' : c);
    }
    size += ascii.length();
    return this;
  }

  private void reserve(int more) {
    if (size + more > body.length) {
      body = Arrays.copyOf(body, 2 * (size + more));
    }
  }
}
