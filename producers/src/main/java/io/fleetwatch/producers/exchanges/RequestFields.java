package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.schemas.tokens.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every request field that the servers document, by what it can do to the choice of a token. */
final class RequestFields {
  static final Set<String> REPETITION_PENALTIES = words("repetition_penalty repeat_penalty");
  static final Set<String> PENALTIES =
      words("repetition_penalty repeat_penalty presence_penalty frequency_penalty dry_multiplier");
  static final String ALLOWED_IDS = "allowed_token_ids";
  static final Set<String> MIN_TOKENS = words("min_tokens min_new_tokens");

  /**
   * Fields that change how a token is picked from the final numbers, or hold settings that we can't
   * follow. Whatever else excuses a token changes the numbers, so processed logprobs contain it.
   */
  static final Set<String> CHOOSERS =
      words(
          """
          use_beam_search num_beams beam_width samplers dynatemp_range mirostat adaptive_target
          extra_body sampling_params
          """);

  /** Fields that hold further settings. */
  static final Set<String> NESTS = words("sampling_params parameters options extra_body");

  /** Fields that say what the response will hold. */
  private static final Set<String> DESCRIPTIVE =
      words(
          """
          stream echo include logprobs top_logprobs n_probs top_logprobs_num return_logprob details
          top_n_tokens
          stream_options include_reasoning return_token_ids logprob_token_ids watermarking
          """);

  /** Settings that the rules take into account, so that they excuse nothing by being there. */
  private static final Set<String> JUDGED =
      words(
          "temperature top_k top_p min_p do_sample logit_bias min_tokens min_new_tokens min_keep");

  /**
   * Fields that leave the choice alone, or only tune a sampler that another field must turn on. By
   * paragraph: OpenAI; its SDKs and gateways; vLLM; SGLang; TGI and LMI; llama.cpp; Ollama.
   */
  private static final Set<String> ORDINARY =
      words(
          """
          model messages prompt input instructions suffix echo n seed stop stream stream_options
          logprobs top_logprobs include max_tokens max_completion_tokens max_output_tokens
          max_tool_calls user metadata store service_tier modalities audio prediction verbosity
          reasoning_effort tool_choice function_call parallel_tool_calls previous_response_id
          conversation background truncation safety_identifier prompt_cache_key
          prompt_cache_retention prompt_cache_options context_management web_search_options

          extra_headers extra_query timeout provider models route transforms usage plugins
          session_id trace include_reasoning user_id data_sources user_security_context

          add_generation_prompt continue_final_message add_special_tokens documents chat_template
          chat_template_kwargs mm_processor_kwargs media_io_kwargs priority request_id cache_salt
          kv_transfer_params return_tokens_as_token_ids return_token_ids prompt_logprobs
          prompt_embeds stop_token_ids include_stop_str_in_output skip_special_tokens
          spaces_between_special_tokens truncate_prompt_tokens truncation_side length_penalty
          early_stopping guided_decoding_backend guided_whitespace_pattern detokenize
          enable_response_messages previous_input_messages repetition_detection
          return_prompt_text watermarking ec_transfer_params routed_experts_prompt_start
          logprob_token_ids return_weight_versions return_token_offsets mm_payload return_mm_kwargs

          input_ids input_embeds image_data audio_data video_data rid return_logprob
          logprob_start_len top_logprobs_num token_ids_logprob return_text_in_logprobs
          return_hidden_states return_routed_experts return_cached_tokens_details log_metrics
          lora_path lora_id session_params max_new_tokens stop_regex no_stop_trim sampling_seed
          separate_reasoning stream_reasoning stream_interval bootstrap_host bootstrap_port
          bootstrap_room data_parallel_rank extra_key

          inputs details decoder_input_details return_full_text truncate top_n_tokens adapter_id
          adapters stop_sequences tool_prompt

          n_predict n_probs n_keep n_discard n_cmpl n_indent n_cache_reuse cache_prompt id_slot
          t_max_predict_ms return_tokens return_progress timings_per_token post_sampling_probs
          response_fields lora verbose reasoning_format reasoning_in_content thinking_forced_open
          parse_tool_calls chat_format generation_prompt input_prefix input_suffix input_extra
          repeat_last_n penalize_nl dry_base dry_allowed_length dry_penalty_last_n
          dry_sequence_breakers xtc_threshold dynatemp_exponent mirostat_tau mirostat_eta
          adaptive_decay grammar_lazy grammar_triggers preserved_tokens speculative.n_max
          speculative.n_min speculative.p_min

          system template context images raw keep_alive think shift num_predict num_ctx num_keep
          num_batch num_gpu num_thread main_gpu low_vram numa use_mmap use_mlock f16_kv vocab_only
          logits_all penalize_newline
          """);

  /** llama.cpp's samplers in their usual order. Only those that truncate need be present. */
  private static final List<String> USUAL_SAMPLERS =
      List.of(
          "penalties",
          "dry",
          "top_n_sigma",
          "top_k",
          "typ_p",
          "top_p",
          "min_p",
          "xtc",
          "temperature");

  private record Rule(Reason reason, Predicate<JsonNode> neutral) {}

  private static final Map<String, Rule> RULES = rules();

  static final Set<String> KNOWN =
      Stream.of(RULES.keySet(), JUDGED, ORDINARY)
          .flatMap(Set::stream)
          .collect(Collectors.toUnmodifiableSet());

  private RequestFields() {}

  private static Map<String, Rule> rules() {
    Map<String, Rule> rules = new HashMap<>();
    Predicate<JsonNode> off = RequestFields::isOff;
    Predicate<JsonNode> one = value -> value.isNumber() && value.asDouble() == 1;
    add(rules, Reason.PENALTY, one, "repetition_penalty repeat_penalty");
    add(rules, Reason.PENALTY, off, "presence_penalty frequency_penalty dry_multiplier");
    add(rules, Reason.LOGIT_BIAS, off, "watermark");
    add(
        rules,
        Reason.GRAMMAR,
        off,
        """
        tools functions grammar regex ebnf structural_tag structured_outputs guided_regex
        guided_choice guided_grammar
        """);
    // An empty schema still demands JSON.
    add(rules, Reason.GRAMMAR, v -> isOff(v) && !v.isObject(), "json_schema guided_json format");
    add(rules, Reason.GRAMMAR, RequestFields::isPlainText, "response_format");
    add(rules, Reason.GRAMMAR, value -> isPlainText(value.path("format")), "text");
    add(
        rules,
        Reason.BANNED_TOKENS,
        off,
        "bad_words bad_sequences allowed_token_ids ignore_eos ignore_eos_token no_repeat_ngram_size");
    add(
        rules,
        Reason.THINKING_BUDGET,
        value -> value.isNumber() && value.asDouble() < 0,
        """
        thinking_token_budget thinking_budget thinking_budget_tokens reasoning_budget
        reasoning_budget_tokens max_thinking_tokens
        """);
    add(
        rules,
        Reason.THINKING_BUDGET,
        value -> !value.hasNonNull("budget_tokens") && !value.hasNonNull("max_tokens"),
        "thinking reasoning");
    add(rules, Reason.SEARCH, off, "use_beam_search");
    add(rules, Reason.SEARCH, off.or(one), "best_of num_beams beam_width");
    add(
        rules,
        Reason.SAMPLER,
        off,
        """
        logits_processors vllm_xargs custom_logit_processor custom_params xtc_probability
        dynatemp_range mirostat backend_sampling top_a
        """);
    add(rules, Reason.SAMPLER, one, "typical_p typ_p tfs_z");
    add(rules, Reason.SAMPLER, v -> v.isNumber() && v.asDouble() <= 0, "top_n_sigma");
    add(rules, Reason.SAMPLER, v -> v.isNumber() && v.asDouble() < 0, "adaptive_target");
    add(rules, Reason.SAMPLER, RequestFields::isUsualChain, "samplers");
    return Map.copyOf(rules);
  }

  /** Why this value of a field can make a surprising token lawful; null if it can't. */
  static @Nullable Reason excuse(String name, JsonNode value) {
    Rule rule = RULES.get(name);
    if (rule == null) {
      return KNOWN.contains(name) ? null : Reason.UNKNOWN_FIELD;
    }
    return rule.neutral().test(value) ? null : rule.reason();
  }

  /** Whether anything depends on a field's value. The values of all others are never held. */
  static boolean isRead(String name) {
    return RULES.containsKey(name) || JUDGED.contains(name) || DESCRIPTIVE.contains(name);
  }

  /** Whether a value is absent, false, zero or empty. */
  static boolean isOff(JsonNode value) {
    if (value.isNumber()) {
      return value.asDouble() == 0;
    }
    if (value.isTextual()) {
      return value.asText().isEmpty();
    }
    return value.isBoolean() ? !value.asBoolean() : !value.isPojo() && value.isEmpty();
  }

  static Set<String> words(String text) {
    return Set.copyOf(List.of(text.strip().split("\\s+")));
  }

  private static boolean isPlainText(JsonNode format) {
    return isOff(format) || format.path("type").asText().equals("text");
  }

  private static boolean isUsualChain(JsonNode value) {
    List<String> chain = new ArrayList<>();
    value.forEach(sampler -> chain.add(sampler.asText()));
    return chain.containsAll(List.of("top_k", "top_p", "min_p", "temperature"))
        && USUAL_SAMPLERS.stream().filter(chain::contains).toList().equals(chain);
  }

  private static void add(
      Map<String, Rule> rules, Reason reason, Predicate<JsonNode> neutral, String names) {
    words(names).forEach(name -> rules.put(name, new Rule(reason, neutral)));
  }
}
