package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExchangeFileTest {
  private static final String A = "{'id':'a','request':{}}";
  private static final String B = "{'id':'b','request':{}}";
  private static final String PRETTY = "{\n  'id': 'p',\n  'request': {\n    'n': 1\n  }\n}";
  private static final String CHUNK =
      "{'choices':[{'delta':{},'logprobs':{'content':[{'logprob':-1}]}}]}";

  @Test
  void readsLinesArraysAndPrettyObjects() throws IOException {
    assertThat(items("\n" + A + "\r\n\r\n" + B)).containsExactly("2 a", "4 b");
    assertThat(items("[" + A + "," + B + "]")).containsExactly("1 a", "1 b");
    assertThat(items("[\n" + PRETTY + ",\n" + B + "\n]\n")).containsExactly("2 p", "8 b");
    assertThat(items(A + "\n" + PRETTY + "\n\ufeff" + B)).containsExactly("1 a", "2 p", "8 b");
    assertThat(items("{'id':'a',\n'request':\n{}}")).containsExactly("1 a");
    assertThat(items("[ ]")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void readsEveryUnicodeEncoding(String name) throws IOException {
    String text = "{\"id\":\"\ud83d\ude00\",\"request\":{}}\r\n".repeat(9000);

    for (String mark : List.of("", "\ufeff")) {
      byte[] bytes = (mark + text).getBytes(Charset.forName(name));
      assertThat(items(stream(gzip(bytes))))
          .hasSize(9000)
          .allMatch(i -> i.endsWith(" \ud83d\ude00"));
    }
  }

  @Test
  void aLineCutAnywhereCostsOnlyItself() throws IOException {
    String line = "{'request':{'stop':['\\\\','}']},'response':" + CHUNK + "}";

    for (int cut = 1; cut < line.length(); cut++) {
      String broken = line.substring(0, cut);
      assertThat(items(broken + "\n" + A + "\n" + broken + "\n" + B + "\n" + broken))
          .as(broken)
          .containsExactly(
              "1 the JSON ends early",
              "2 a",
              "3 the JSON ends early",
              "4 b",
              "5 the JSON ends early");
    }
  }

  @Test
  void aBrokenElementCostsOnlyItself() throws IOException {
    assertThat(items("[\n  {\n    'id': 'x\n  },\n  5,\n  " + B + "\n]"))
        .containsExactly("2 the JSON ends early", "6 b");
    assertThat(items("[" + A + ",5," + B))
        .containsExactly(
            "1 a",
            "1 not a JSON object",
            "1 b",
            "1 the array is never closed, so the file may be cut short");
  }

  @Test
  void aSyntaxErrorInAnArrayOnOneLineSaysWhatItCost() throws IOException {
    assertThat(items("[" + A + ",{'id':?}," + B + "]"))
        .containsExactly(
            "1 a", "1 not valid JSON near column 7; nothing after it in the array was read");
  }

  @Test
  void badMembersAreNamed() throws IOException {
    String lines =
        """
        [INFO] starting
        {'response':{}}
        {'request':5}
        {'request':{},'response':5}
        {'request':{},'engine':'vlm'}
        {'request':{},'time':'01/02/2026'}
        {'request':{},'defaults':[]}
        {'request':{},'replica':'%s'}
        {'request':{'a':%s}}
        """
            .formatted("x".repeat(201), "[".repeat(300) + "]".repeat(300));

    assertThat(String.join("\n", items(lines)))
        .containsSubsequence(
            "1 not a JSON object",
            "2 there is no \"request\"",
            "3 the request body",
            "4 response must be",
            "5 unknown engine \"vlm\"; use one of vllm,",
            "6 time \"01/02/2026\" is not a date with a time of day",
            "7 defaults must be",
            "8 replica is longer",
            "9 nested deeper");
  }

  @Test
  void readsConcatenatedGzipFromAPipeAndReportsWhereItIsCut() throws IOException {
    byte[] second = gzip(json(B + "\n"));
    InputStream pipe =
        new SequenceInputStream(
            stream(gzip(json(A + "\n"))), stream(Arrays.copyOf(second, second.length - 4)));

    assertThat(items(pipe))
        .containsExactly(
            "1 a", "2 b", "2 the gzip data is damaged or cut short, so the rest can't be read");
  }

  @Test
  void aFailingStreamIsNotABadLine() {
    InputStream failing =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("reset");
          }

          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            return read();
          }
        };

    assertThatThrownBy(() -> items(failing)).hasMessage("reset");
  }

  @Test
  void anIdIsAHashOfContentNotOfLayout() throws IOException {
    String id = exchange("{'request':{'prompt':'\u00e9','n':1.0}}").id();

    assertThat(exchange("{\n 'request': {'prompt': '\\u00e9', 'n': 1}\n}").id()).isEqualTo(id);
    assertThat(exchange("{'request':{'prompt':'e','n':1.0}}").id()).isNotEqualTo(id);
    assertThat(id).as("ids must survive an upgrade").isEqualTo("de03eb069ba05e38e3b19e8f70f306a0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'2026-03-10T09:00:00.5Z'",
        "'2026-03-10 10:00:00.500123+01:00'",
        "'2026-03-10 09:00:00,500'",
        "'2026-03-10T04:00:00.5-0500'",
        "1773133200.5",
        "'1773133200500'",
        "1773133200500000000"
      })
  void readsTimesAsProgramsLogThem(String time) throws IOException {
    assertThat(exchange("{'request':{},'time':" + time + "}").time())
        .contains(Instant.parse("2026-03-10T09:00:00.500Z"));
  }

  @Test
  void aResponseIsJsonChunksOrARawBody() throws IOException {
    String quoted = CHUNK.replace("'", "\\'");

    assertThat(tokens("'response':" + CHUNK)).isEqualTo(1);
    assertThat(tokens("'response':[" + CHUNK + "," + CHUNK + ",'[DONE]']")).isEqualTo(2);
    assertThat(tokens("'response':'" + quoted + "\\n" + quoted + "'")).isEqualTo(2);
    assertThat(tokens("'response':['data: " + quoted + "','data: " + quoted + "']")).isEqualTo(2);
    assertThat(tokens("'response':" + CHUNK + ",'status':503")).isZero();
  }

  @Test
  void readsDataCapture() throws IOException {
    Exchange exchange =
        exchange(
            """
            {'captureData':{'endpointInput':{'data':'{\\'temperature\\':0}','encoding':'JSON'},\
            'endpointOutput':{'data':'%s'}},\
            'eventMetadata':{'eventId':'e-1','inferenceTime':'2026-03-10T09:00:00Z'}}"""
                .formatted(Base64.getEncoder().encodeToString(json(CHUNK))));

    TokenBatch record = record(exchange);

    assertThat(record.getExchangeId()).isEqualTo("e-1");
    assertThat(record.getTime()).isEqualTo("2026-03-10T09:00:00Z");
    assertThat(record.getSampling().getGreedy()).isTrue();
    assertThat(TokenColumns.size(record)).isEqualTo(1);
  }

  @Test
  void aCaptureOfOutputAloneSaysWhatToTurnOn() throws IOException {
    byte[] line = json("{'captureData':{'endpointOutput':{'data':''}}}");

    try (ExchangeFile file = ExchangeFile.open(new ByteArrayInputStream(line))) {
      assertThat(file.next()).asString().contains("capture Input as well");
    }
  }

  private static int tokens(String members) throws IOException {
    return TokenColumns.size(record(exchange("{'request':{}," + members + "}")));
  }

  private static TokenBatch record(Exchange exchange) {
    List<TokenBatch> records = new ArrayList<>();
    assertThat(
            exchange.read(
                name -> DeploymentProfile.of(name, Engine.VLLM),
                Origin.IMPORT,
                Instant.EPOCH,
                records::add))
        .isEmpty();
    return records.get(0);
  }

  private static Exchange exchange(String text) throws IOException {
    try (ExchangeFile file = ExchangeFile.open(stream(json(text)))) {
      return ((ExchangeFile.Good) file.next()).exchange();
    }
  }

  private static List<String> items(String text) throws IOException {
    return items(stream(json(text)));
  }

  private static List<String> items(InputStream in) throws IOException {
    List<String> items = new ArrayList<>();
    try (ExchangeFile file = ExchangeFile.open(in)) {
      for (ExchangeFile.Item item; (item = file.next()) != null; ) {
        items.add(
            item.line()
                + " "
                + (item instanceof ExchangeFile.Good good
                    ? good.exchange().id()
                    : ((ExchangeFile.Bad) item).reason()));
      }
    }
    return items;
  }

  private static InputStream stream(byte[] bytes) {
    return new ByteArrayInputStream(bytes);
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
