package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.exchanges.BatchPairs.Unpaired;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchPairsTest {
  private static final String BODY = "{'choices':[{'logprobs':{'content':[{'logprob':-1}]}}]}";

  private final Lease memory = new MemoryBudget(2 << 20).lease();
  private final BatchPairs batches = new BatchPairs(memory);
  private final List<String> ids = new ArrayList<>();

  @Test
  void eachOutputGetsItsOwnInputsSettingsInAnyOrder() throws IOException {
    assertThat(read(input("a", 0) + input("b", 1), output("b") + output("a")))
        .containsExactly("b sampled 1", "a greedy 1");
    assertThat(read(output("b") + output("a"), input("a", 1) + input("b", 0)))
        .containsExactly("a sampled 1", "b greedy 1");
    assertThat(read(input("a", 0) + output("a"))).containsExactly("a greedy 1");
    assertThat(batches.unpaired()).isEmpty();
    assertThat(memory.held()).isZero();
  }

  @Test
  void jobsThatShareACustomIdAreNotTakenForRepeats() throws IOException {
    read(input("a", 0), output("a"), input("a", 0), output("a").replace("job-", "next-"));

    assertThat(ids).containsExactly("job-a", "next-a");
  }

  @Test
  void anOutputThatCouldAnswerTwoInputsIsNotJudged() throws IOException {
    assertThat(read(input("a", 0), input("a", 1), output("a"), output("a")))
        .hasSize(3)
        .allMatch(item -> item.contains("share its custom_id"));
  }

  @Test
  void aLineWithoutItsOtherHalfIsReportedWhereItStands() throws IOException {
    assertThat(read(input("a", 0) + input("b", 0), output("c") + output("a"))).hasSize(1);

    assertThat(batches.unpaired())
        .extracting(Unpaired::file, Unpaired::line, Unpaired::losesTokens)
        .containsExactly(tuple("file 0", 2L, false), tuple("file 1", 1L, true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'response':null,'error':{'code':'batch_expired'}",
        "'error':'too long'",
        "'response':{'status_code':400,'body':null},'error':{}",
        "'response':{'body':{'anything':1},'status_code':500}"
      })
  void aFailedRequestHasNoTokensAndNoWarning(String members) throws IOException {
    assertThat(read(input("a", 0), "{'custom_id':'a'," + members + "}"))
        .containsExactly("a greedy 0");
  }

  @Test
  void halvesThatAUserHasJoinedAreRead() throws IOException {
    String merged = input("a", 0).replace("}}\n", "},") + output("a").substring(1);
    String nested = "{'id':'b','request':" + input("b", 0) + ",'response':" + output("b") + "}";

    assertThat(read(merged + nested)).containsExactly("a greedy 1", "b greedy 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'response':{'data':%s}", "'response':[{'data':%s}]", "'result':%s"})
  void anUnknownEnvelopeIsAWarning(String members) throws IOException {
    assertThat(read("{'id':'a','request':{'temperature':0}," + members.formatted(BODY) + "}"))
        .singleElement()
        .asString()
        .matches("a greedy 0 .*counted.*");
  }

  @Test
  void linesThatDoNotFitAreRefusedAndTheRestStillPair() throws IOException {
    List<String> items = read(many(i -> output("r" + i)), many(i -> input("r" + i, 0)));

    assertThat(items)
        .contains("r0 greedy 1", "r100 greedy 1")
        .anyMatch(item -> item.contains("input before its output"));
  }

  private static String many(IntFunction<String> line) {
    return IntStream.range(0, 3000).mapToObj(line).collect(Collectors.joining());
  }

  private static String input(String id, int temperature) {
    return "{'custom_id':'%s','url':'/v1/chat/completions','body':{'messages':[],'temperature':%d}}\n"
        .formatted(id, temperature);
  }

  private static String output(String id) {
    return "{'id':'job-%s','custom_id':'%1$s','response':{'status_code':200,'body':%2$s},'error':null}\n"
        .formatted(id, BODY);
  }

  private List<String> read(String... files) throws IOException {
    List<String> items = new ArrayList<>();
    for (int i = 0; i < files.length; i++) {
      try (ExchangeFile file =
          ExchangeFile.open(new ByteArrayInputStream(json(files[i])), Long.MAX_VALUE, memory)
              .pairingIn(batches, "file " + i)) {
        for (ExchangeFile.Item item; (item = file.next()) != null; ) {
          if (item instanceof ExchangeFile.Good good) {
            items.add(describe(good.exchange()));
          } else if (item instanceof ExchangeFile.Bad bad) {
            items.add(bad.reason());
          }
        }
      }
    }
    return items;
  }

  private String describe(Exchange exchange) {
    List<TokenBatch> records = new ArrayList<>();
    Optional<String> fault =
        exchange.read(
            name -> DeploymentProfile.of(name, Engine.VLLM),
            Origin.IMPORT,
            Instant.EPOCH,
            records::add);
    TokenBatch record = records.get(0);
    ids.add(record.getExchangeId());
    return exchange.name()
        + (record.getSampling().getGreedy() ? " greedy " : " sampled ")
        + TokenColumns.size(record)
        + fault.map(text -> " " + text).orElse("");
  }
}
