package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.chatEvent;
import static io.fleetwatch.producers.exchanges.Bodies.entry;
import static io.fleetwatch.producers.exchanges.Bodies.json;
import static io.fleetwatch.producers.exchanges.Bodies.request;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenColumns.Row;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExchangeReaderTest {
  private static final String GREEDY = "{'messages':[],'temperature':0,'stream':true}";
  private static final String GOOD = chatEvent(entry(-1, -2));
  private static final String BAD = chatEvent(entry(-2, -1));

  private final List<TokenBatch> records = new ArrayList<>();
  private DeploymentProfile profile = DeploymentProfile.of("chat", Engine.OPENAI);

  @Test
  void theTapFlushesOnTheFirstSuspectOnDemandWhenFullAndAtTheEnd() {
    ExchangeReader reader = reader(Origin.TAP, GREEDY);

    reader.feed(json(GOOD + BAD + BAD));
    reader.flush();
    reader.flush();
    reader.feed(json(GOOD.repeat(256)));
    reader.end();
    reader.end();

    assertThat(spans()).containsExactly("0+2", "2+1", "3+256", "259+0 last");
  }

  @Test
  void otherOriginsSplitOnlyByCount() {
    ExchangeReader reader = reader(Origin.HTTP, GREEDY);

    reader.feed(json(BAD));
    reader.flush();
    reader.feed(json(GOOD.repeat(511)));
    reader.end();

    assertThat(spans()).containsExactly("0+256", "256+256 last");
  }

  @Test
  void aSampledRequestIsAnnouncedEvenWithoutLogprobs() {
    ExchangeReader reader = reader(Origin.TAP, "{'messages':[],'temperature':0.8}");
    reader.replica("pod-1");

    reader.feed(json("data: {'choices':[{'delta':{'content':'a'}}]}\n\n"));

    assertThat(spans()).containsExactly("0+0");
    assertThat(records.get(0).getSampling().getTemperature()).isEqualTo(0.8);
    assertThat(records.get(0).getReplica()).isEqualTo("pod-1");
  }

  @Test
  void textIsPublishedOnlyWhereThePolicyAllows() {
    assertThat(read(GREEDY, GOOD + BAD)).extracting(Row::token).containsExactly(null, "a");
    assertThat(read("{'temperature':1}", BAD)).extracting(Row::token).containsOnlyNulls();
    profile = profile.withTokenText(TextPolicy.NONE);
    assertThat(read(GREEDY, BAD)).extracting(Row::token).containsOnlyNulls();
    profile = profile.withTokenText(TextPolicy.ALL);
    assertThat(read(GREEDY, GOOD + BAD)).extracting(Row::bestToken).containsExactly("a", "b");
  }

  @Test
  void unreportedTokensComeFromUsageOrElseFromChunks() {
    String silent = "data: {'choices':[{'delta':{'content':'a'},'logprobs':null}]}\n\n";
    String role = "data: {'choices':[{'delta':{'role':'assistant','content':''}}]}\n\n";

    read(GREEDY, role + GOOD + silent + silent);
    assertThat(records.get(0).getUnreported()).isEqualTo(2);
    read(GREEDY, GOOD + silent + "data: {'choices':[],'usage':{'completion_tokens':9}}\n\n");
    assertThat(records.get(0).getUnreported()).isEqualTo(8);
  }

  @Test
  void eventsMayHaveCommentsAnyLineEndAndSeveralLines() {
    String spread = GOOD.replace("'logprobs':", "\ndata: 'logprobs':");
    String body = "\ufeff: ping\n\nevent: x\n" + spread + GOOD.strip() + "\n" + GOOD.strip();

    for (String lineEnd : List.of("\n", "\r\n", "\r")) {
      assertThat(read(GREEDY, body.replace("\n", lineEnd))).hasSize(3);
    }
  }

  @Test
  void aBrokenChunkCostsOnlyItself() {
    ExchangeReader reader = reader(Origin.HTTP, GREEDY);

    reader.feed(json(GOOD + "data: {'choices':secret}\n\n" + GOOD));
    reader.end();

    assertThat(spans()).containsExactly("0+2 last");
    assertThat(reader.fault().orElseThrow()).contains("not valid JSON").doesNotContain("secret");
  }

  @Test
  void aCutOffStreamIsNoFault() {
    ExchangeReader reader = reader(Origin.HTTP, GREEDY);

    reader.feed(json(GOOD + GOOD.substring(0, 60)));
    reader.end();

    assertThat(spans()).containsExactly("0+1 last");
    assertThat(reader.fault()).isEmpty();
  }

  @Test
  void endlessNestingIsRefused() {
    ExchangeReader reader = reader(Origin.TAP, GREEDY);

    reader.feed(json("{'a':" + "[".repeat(100_000)));

    assertThat(reader.fault()).contains("nested deeper than the limit of 256 levels");
  }

  @Test
  void halfACharacterDoesNotLoseItsToken() {
    ExchangeReader reader = reader(Origin.HTTP, GREEDY);

    reader.feed(BAD.replace("'a'", "'\u00e4'").replace('\'', '"').getBytes(ISO_8859_1));
    reader.end();

    assertThat(records.get(0).getTexts().get(0).getToken()).isEqualTo("\ufffd");
  }

  @Test
  void valuesMayBeMissingOrInfinite() {
    String entries =
        "{'logprob':null,'top_logprobs':[{'logprob':-1}]},"
            + "{'logprob':-1,'top_logprobs':[{'logprob':NaN},{'logprob':-Infinity}]},"
            + "{'logprob':-9999,'top_logprobs':[]}";

    List<Row> rows = read(GREEDY, chatEvent(entries));

    assertThat(rows).extracting(Row::logprob).containsExactly(null, -1f, null);
    assertThat(rows.get(1).alternatives()).containsExactly(-9999f);
  }

  @Test
  void aListWithNothingAboveTheFloorClearsNothing() {
    String entries = entry(-9999, -9999) + "," + entry(Double.NEGATIVE_INFINITY, -3.4e38);

    assertThat(read(GREEDY, chatEvent(entries)))
        .extracting(Row::logprob)
        .containsExactly(null, null);
  }

  @Test
  void aListCopiedWithinAChunkIsDroppedEvenIfTheEngineIsNotNamed() {
    String first = entry(-0.1, -3);
    String own = "{'token':'a','logprob':-0.1,'top";
    String copies =
        first.replace(own, own.replace("-0.1", "-0.9"))
            + ","
            + first.replace(own, own.replace("-0.1", "0.0"));

    assertThat(read("{'messages':[],'top_logprobs':2}", chatEvent(first + "," + copies)))
        .extracting(Row::logprob, Row::blind)
        .containsExactly(tuple(-0.1f, false), tuple(-0.9f, true), tuple(0f, true));
  }

  @Test
  void anEchoedPromptOfUnknownLengthIsNeverSpelledOut() {
    profile = profile.withTokenText(TextPolicy.ALL);

    read("{'echo':true}", legacy("[null,-5]", "[null,{'secret':-5}]"));

    assertThat(TokenColumns.size(records.get(0))).isEqualTo(2);
    assertThat(records.get(0).getTexts()).isEmpty();
  }

  @Test
  void aBiasIsNotReplayedOnAValueTooLowToReport() {
    String token = "{'id':2,'logprob':-9999,'top_logprobs':[{'id':1,'logprob':-1}]}";

    assertThat(read("{'logit_bias':{'2':1000}}", chatEvent(token)).get(0).blind()).isTrue();
  }

  @Test
  void aListOfOnlyTheEmittedTokenIsBlindIfMoreWereAskedFor() {
    String alone = chatEvent("{'logprob':-2,'top_logprobs':[{'logprob':-2}]}");
    String masked = chatEvent("{'logprob':-2,'top_logprobs':[{'logprob':-2},{'logprob':null}]}");

    assertThat(read("{'top_logprobs':2}", alone + masked))
        .extracting(Row::blind)
        .containsExactly(true, false);
    assertThat(read("{'top_logprobs':1}", alone).get(0).blind()).isFalse();
  }

  @Test
  void vllmIsRecognisedByItsFingerprint() {
    String event = chatEvent("{'logprob':-2,'top_logprobs':[{'logprob':-2}]}");
    String stamped = event.replace("{'choices'", "{'system_fingerprint':'vllm-0.30.0','choices'");

    assertThat(read(GREEDY, event).get(0).blind()).isFalse();
    assertThat(read(GREEDY, stamped).get(0).blind()).isTrue();
  }

  @Test
  void zeroWithAnEmptyListIsAPlaceholderIfAListWasDue() {
    String zero = chatEvent("{'logprob':0.0,'top_logprobs':[]}");

    assertThat(read("{'logprobs':true}", zero).get(0).logprob()).isEqualTo(0f);
    assertThat(read("{'top_logprobs':2}", zero).get(0).logprob()).isNull();
  }

  @Test
  void numbersMayHaveBeenRewrittenByAnExport() {
    String event = chatEvent("{'logprob':'-2.5e0'}").replace("'index':0", "'index':3.0");

    assertThat(read(GREEDY, event)).extracting(Row::logprob).containsExactly(-2.5f);
    assertThat(records.get(0).getChoice()).isEqualTo(3);
  }

  @Test
  void positiveValuesAreLogits() {
    read(GREEDY, chatEvent(entry(12, 9)));

    assertThat(records.get(0).getSampling().getLogprobs()).isEqualTo(LogprobKind.LOGITS);
  }

  @Test
  void aMapThatCouldHideABetterTokenIsBlind() {
    String body = legacy("[-1]", "[{'a':-1}]");

    assertThat(read("{'logprobs':1}", body).get(0).blind()).isFalse();
    assertThat(read("{'logprobs':0}", body).get(0).blind()).isTrue();
    assertThat(read("{'logprobs':2}", body).get(0).blind()).isTrue();
  }

  @Test
  void anEchoedPromptIsDroppedOnceItsLengthIsKnown() {
    String stream = "data: " + legacy("[null,-5,-1]", "[null,{'b':-1},{'a':-1}]") + "\n\n";
    String usage = "data: {'choices':[],'usage':{'prompt_tokens':2}}\n\n";

    assertThat(read("{'echo':true}", stream + usage)).extracting(Row::logprob).containsExactly(-1f);
    assertThat(read("{'echo':true,'temperature':0}", stream))
        .extracting(Row::token)
        .containsOnlyNulls();
    assertThat(records.get(0).getSampling().getExcuse()).isEqualTo("echo");
    read("{'echo':true,'prompt':['a','b']}", stream + usage);
    assertThat(records.get(0).getSampling().getExcuse()).isEqualTo("echo");
  }

  @Test
  void aPenaltyEchoedAtTheEndExcusesTheWholeStream() {
    ExchangeReader reader = reader(Origin.TAP, "{'temperature':0,'n_probs':2}");
    String token = "data: {'completion_probabilities':[" + entry(-2, -1) + "]}\n\n";

    reader.feed(json(token.repeat(300)));
    reader.feed(json("data: {'generation_settings':{'repeat_penalty':1.3,'temperature':1}}\n\n"));
    reader.end();

    assertThat(records)
        .hasSize(3)
        .allMatch(record -> "penalty".equals(record.getSampling().getExcuse()))
        .allMatch(record -> record.getSampling().getGreedy());
  }

  @Test
  void biasesAreReplayedWhereIdsAreGiven() {
    String token =
        "{'id':2,'logprob':-2,'top_logprobs':[{'id':1,'logprob':-1},{'id':2,'logprob':-2}]}";

    assertThat(read("{'logit_bias':{'2':3}}", chatEvent(token)))
        .containsExactly(new Row(0, 1f, List.of(1f, -1f), false, null, null));
    assertThat(records.get(0).getSampling().getBiasReplayed()).isTrue();
    assertThat(read("{'logit_bias':{'2':3,'9':5}}", chatEvent(token)).get(0).blind()).isTrue();
    read("{'logit_bias':{'2':3,'word':5}}", chatEvent(token));
    assertThat(records.get(0).getSampling().getBiasReplayed()).isFalse();
  }

  @Test
  void sglangStreamsMayBeIncrementalAndBatchesAreChoices() {
    String chunk =
        "{'meta_info':{'id':'%s','completion_tokens':%d,'output_token_logprobs':[[-1,7,null]]}}";

    assertThat(read("{'text':'x'}", chunk.formatted("a", 1) + chunk.formatted("a", 2))).hasSize(2);
    read("{'text':['x','y']}", "[" + chunk.formatted("a", 1) + "," + chunk.formatted("b", 1) + "]");
    assertThat(records).extracting(TokenBatch::getChoice).containsExactly(0, 1);
  }

  @Test
  void aResponsesStreamMayHaveItsLogprobsOnlyInAClosingEvent() {
    String done = "data: {'type':'response.output_text.done','logprobs':[" + entry(-1, -2) + "]}\n";
    String completed =
        "data: {'type':'response.completed','response':{'output':[{'content':[{'logprobs':["
            + entry(-1, -2)
            + "]}]}]}}\n";

    assertThat(read("{'input':'x'}", done + completed)).hasSize(1);
    assertThat(read("{'input':'x'}", completed)).hasSize(1);
  }

  @Test
  void lmiNativeTokensHaveNoAlternatives() {
    assertThat(read("{'inputs':'x'}", "{'token':{'id':5,'text':'a','log_prob':-0.5}}\n".repeat(2)))
        .hasSize(2)
        .allMatch(row -> row.blind() && row.logprob() == -0.5f);
  }

  @Test
  void ollamaIsRecognisedWithoutBeingNamed() {
    read(GREEDY, BAD.replace("{'choices'", "{'system_fingerprint':'fp_ollama','choices'"));

    assertThat(records.get(0).getSampling().getExcuse()).isEqualTo("penalty");
  }

  private static String legacy(String logprobs, String lists) {
    return "{'choices':[{'text':'a','logprobs':{'token_logprobs':%s,'top_logprobs':%s}}]}"
        .formatted(logprobs, lists);
  }

  private ExchangeReader reader(Origin origin, String request) {
    records.clear();
    return new ExchangeReader(
        profile,
        request(request),
        ExchangeContext.of(origin, "a", Instant.EPOCH),
        InstantSource.fixed(Instant.EPOCH),
        records::add);
  }

  private List<Row> read(String request, String response) {
    ExchangeReader reader = reader(Origin.HTTP, request);
    reader.feed(json(response));
    reader.end();
    assertThat(reader.fault()).isEmpty();
    return records.stream().flatMap(record -> TokenColumns.unpack(record).stream()).toList();
  }

  private List<String> spans() {
    return records.stream()
        .map(r -> r.getFirstPosition() + "+" + TokenColumns.size(r) + (r.getLast() ? " last" : ""))
        .toList();
  }
}
