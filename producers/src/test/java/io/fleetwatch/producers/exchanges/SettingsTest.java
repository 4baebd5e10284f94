package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Sampling;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          vllm     | true  | 'temperature':0
          vllm     | false | 'temperature':1e-7
          vllm     | true  | 'top_k':1
          vllm     | true  | 'temperature':'0'
          llamacpp | false | 'temperature':'0'
          vllm     | false | 'temperature':null
          sglang   | true  | 'temperature':1e-7
          sglang   | true  | 'text':'x','sampling_params':[{'temperature':0},{'temperature':0}]
          sglang   | false | 'text':'x','sampling_params':[{'temperature':0},{'temperature':1}]
          sglang   | false | 'text':'x','temperature':0
          tgi      | true  | 'temperature':0,'top_p':1
          tgi      | false | 'temperature':0,'top_p':0.9
          tgi      | true  | 'inputs':'x'
          tgi      | true  | 'inputs':'x','parameters':{'temperature':1,'repetition_penalty':2}
          tgi      | false | 'inputs':'x','parameters':{'do_sample':true}
          tgi      | false | 'inputs':'x','parameters':{'do_sample':false,'top_k':5}
          vllm     | false | 'inputs':'x','parameters':{'temperature':1}
          llamacpp | true  | 'temperature':-1
          ollama   | true  | 'options':{'temperature':0}
          ollama   | false | 'options':{},'temperature':0
          openai   | false | 'top_k':1
          """)
  void greedyDependsOnTheEngine(String engine, boolean greedy, String fields) {
    assertThat(sampling(profile(engine), fields).getGreedy()).isEqualTo(greedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          vllm     |                 | 'presence_penalty':0,'bad_words':[],'best_of':1,'user':'u'
          vllm     |                 | 'tools':[{}],'guided_regex':'a+','ignore_eos':true
          vllm     | penalty         | 'frequency_penalty':-0.1,'aaa':1
          vllm     | banned_tokens   | 'allowed_token_ids':[1]
          vllm     | thinking_budget | 'thinking_token_budget':0
          vllm     | sampler         | 'vllm_xargs':{'a':1}
          vllm     | unknown_field:x | 'x':0
          vllm     |                 | 'x':null
          openai   |                 | 'response_format':{'type':'text'},'tools':[]
          openai   | grammar         | 'tools':[{}]
          openai   | grammar         | 'input':'x','text':{'format':{'type':'json_object'}}
          openai   |                 | 'input':'x','text':{'verbosity':'low'},'reasoning':{}
          openai   | thinking_budget | 'thinking':{'type':'enabled','budget_tokens':99}
          llamacpp | banned_tokens   | 'ignore_eos':true
          llamacpp | grammar         | 'json_schema':{}
          llamacpp |                 | 'typical_p':1,'xtc_probability':0,'dry_base':1.75
          llamacpp | sampler         | 'samplers':['temperature','top_k','top_p','min_p']
          sglang   |                 | 'regex':'a+','repetition_penalty':2
          sglang   |                 | 'x':1,'custom_logit_processor':'p'
          sglang   | search          | 'use_beam_search':true
          sglang   | unknown_field:extra_body | 'extra_body':{'temperature':1}
          tgi      |                 | 'inputs':'x','parameters':{'typical_p':0.5,'best_of':2}
          tgi      | sampler         | 'dynatemp_range':1
          ollama   | penalty         | 'options':{}
          ollama   |                 | 'options':{'repeat_penalty':1,'num_thread':4}
          ollama   | grammar         | 'options':{'repeat_penalty':1},'format':'json'
          ollama   | penalty         | 'messages':[],'repeat_penalty':1
          """)
  void excuses(String engine, String excuse, String fields) {
    assertThat(sampling(profile(engine), fields).getExcuse()).isEqualTo(excuse);
  }

  @Test
  void extraBodyCountsInARecordOfACallButNotOnTheWire() {
    ExchangeRequest request = request("{'temperature':1,'extra_body':{'top_k':1}}");

    assertThat(request.asSentBySdk().sampling(profile("vllm")))
        .extracting(Sampling::getGreedy, Sampling::getExcuse)
        .containsExactly(true, null);
    assertThat(request.sampling(profile("vllm")))
        .extracting(Sampling::getGreedy, Sampling::getExcuse)
        .containsExactly(false, "unknown_field:extra_body");
  }

  @Test
  void aRequestOverridesDeclaredDefaults() {
    DeploymentProfile profile =
        profile("vllm").withDefaults(Map.of("repetition_penalty", 1.05, "top_k", 20));

    assertThat(sampling(profile, "").getPenalties()).isEqualTo(Map.of("repetition_penalty", 1.05));
    assertThat(sampling(profile, "").getTopK()).isEqualTo(20);
    assertThat(sampling(profile, "'repetition_penalty':1").getExcuse()).isNull();
  }

  @Test
  void onlyTheEnginesOwnNameTurnsAPenaltyOff() {
    DeploymentProfile profile = profile("llamacpp").withDefaults(Map.of("repetition_penalty", 1.3));

    assertThat(sampling(profile, "'repetition_penalty':1").getExcuse()).isEqualTo("penalty");
    assertThat(sampling(profile, "'repeat_penalty':1").getExcuse()).isNull();
  }

  @Test
  void aSettingThatTheRouteIgnoresIsNotHeldAgainstIt() {
    assertThat(sampling(profile("tgi"), "'messages':[],'top_k':2").getTopK()).isNull();
    assertThat(sampling(profile("llamacpp"), "'min_p':0.5,'min_keep':5").getMinP()).isNull();
  }

  @Test
  void aDeploymentCanClearAFieldAndCorrectItsLogprobs() {
    assertThat(sampling(profile("vllm").withHarmless(Set.of("x")), "'x':1").getExcuse()).isNull();
    assertThat(sampling(profile("sglang").withLogprobs(LogprobKind.RAW), "'regex':'a'").getExcuse())
        .isEqualTo("grammar");
  }

  @Test
  void biasesSpanZeroInEveryForm() {
    assertThat(biasRange("{'5':3,'6':1}")).isEqualTo(3);
    assertThat(biasRange("[[5,3],['word',-2]]")).isEqualTo(5);
    assertThat(biasRange("[[5,false]]")).isEqualTo(9999);
  }

  @Test
  void enginesKnowWhatNotToAskFor() {
    ExchangeRequest streamedTools = request("{'messages':[],'stream':true,'tools':[{}]}");

    assertThat(Engine.LLAMACPP.refusesLogprobs(streamedTools)).isTrue();
    assertThat(Engine.VLLM.refusesLogprobs(streamedTools)).isFalse();
    assertThat(Engine.TGI.refusesLogprobs(request("{'prompt':'x'}"))).isTrue();
  }

  private static double biasRange(String bias) {
    return sampling(profile("llamacpp"), "'logit_bias':" + bias).getBiasRange();
  }

  private static DeploymentProfile profile(String engine) {
    return DeploymentProfile.of("chat", Engine.named(engine));
  }

  private static Sampling sampling(DeploymentProfile profile, String fields) {
    return request("{" + fields + "}").sampling(profile);
  }
}
