package io.fleetwatch.producers.recordings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.schemas.fleets.RequestTally;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowsTest {
  private static final String HEADER = "time,resource,total,breached\n";
  private static final String ROW = "2026-03-10T09:00:00Z,chat,1200,3\n";
  private static final String JSON =
      "{\"time\":1773133200,\"resource\":\"chat\",\"total\":1200,\"breached\":3}";
  private static final Instant NINE = Instant.parse("2026-03-10T09:00:00Z");
  private static final RequestTally TALLY =
      RequestTally.newBuilder().setTime(NINE).setTotal(1200).setBreached(3).build();

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + ROW,
        "sep=;\r\nTime;Resource;Total;Breached\r\n2026-03-10T09:00:00Z;chat;1.200;3,0\r\n;;;\r\n",
        "time\tresource\ttotal\tbreached\r2026-03-10T09:00:00Z\tchat\t1\u00A0200\t3",
        "Load test, by time,,,\n,,,\n# exported today\n"
            + HEADER
            + "\n   \n"
            + ROW
            + "Total,,1200,3\n",
        " \"Breached\" , Remarks, TOTAL , Resource ID, Time (UTC),\n3, fine, \"1,200\", chat, 1773133200,",
        ",time,resource,total,breached\n0," + ROW,
        HEADER + "UTC,-,requests,requests\n" + ROW + HEADER,
        "```csv\n" + HEADER + ROW + "```\n",
        JSON + "\n\n",
        "// exported today\n[\n  " + JSON + ",\n]",
        "{\n\"Breached\": \"3\", \"total\": 1.2e3,\n\"resource\": \" chat\", \"time\": 1773133200000}"
      })
  void readsATableAsPeopleSaveIt(String text) {
    Rows rows = rows(text);

    List<Placed<RequestTally>> tallies = rows.tallies();

    assertThat(tallies).extracting(Placed::fact).containsExactly(TALLY);
    assertThat(tallies.get(0).fleet().getResource()).isEqualTo("chat");
    assertThat(rows.problems()).allMatch(problem -> problem.severity() == Severity.NOTE);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false",
    "UTF-32LE,true",
    "windows-1252,false"
  })
  void readsEveryUsualEncoding(String charset, boolean mark) {
    String name = charset.startsWith("UTF") ? "配置 1 €" : "café 1 €";
    String text = (mark ? "\uFEFF" : "") + HEADER + ROW.replace("chat", name);

    Rows rows = new Rows("t", text.getBytes(Charset.forName(charset)), Lease.unlimited());

    assertThat(rows.tallies()).extracting(row -> row.fleet().getResource()).containsExactly(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-10T14:30:00+05:30",
        "2026-03-10 10:00:00+0100",
        "2026-03-10 04:00:00.000-05",
        "2026-03-10t09:00z",
        "2026-03-10 09:00:00 UTC",
        "20260310T090000Z",
        "2026/03/10 9:00:00Z",
        "10.03.2026 09:00:00Z",
        "10 Mar 2026 9:00:00 AM GMT",
        "1773133200",
        "1773133200.0004",
        "1773133200000",
        "1773133200000000000",
        "1.7731332E9"
      })
  void readsTimes(String time) {
    Rows rows = rows(HEADER + time + ",chat,1200,3");

    assertThat(rows.tallies()).extracting(Placed::fact).containsExactly(TALLY);
    assertThat(rows.problems()).isEmpty();
  }

  @Test
  void warnsOnceOfTimesWithoutAZone() {
    Rows rows = rows(HEADER + "2026-03-10 09:00:00,chat,1200,3\n2026-03-10 09:01:00,chat,1,0");

    assertThat(rows.tallies().get(0).fact()).isEqualTo(TALLY);
    assertThat(rows.problems())
        .containsExactly(
            Problem.warning(new Place("t", 2), "times without a zone were read as UTC"));
  }

  @Test
  void otherDatesSettleWhetherTheDayComesFirst() {
    Rows rows = rows(HEADER + "3/10/2026 9:00:00Z,chat,1200,3\n3/13/2026 9:00:00Z,chat,1,0");

    assertThat(rows.tallies().get(0).fact()).isEqualTo(TALLY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ; | 1,5     | 2      | 1.5
          ; | 1.234,5 | 2      | 1234.5
          ; | 1.234   | 2,5    | 1234
          ; | 1,234   | 2.5    | 1234
          ; | 1,234   | 2,5    | 1.234
          ; | 1,408 € | 2      | 1.408
          , | 1.234   | 2      | 1.234
          , | "0,125" | 2      | 0.125
          , | "1,234" | 2.5    | 1234
          , | −１２   | 2      | -12
          """)
  void otherNumbersSettleWhatAMarkMeans(String separator, String cell, String other, double value) {
    String text =
        "time|resource|signal|period_seconds|value\n1773133200|a|Load|60|%s\n1773133260|a|load|60|%s"
            .formatted(cell, other);

    assertThat(rows(text.replace("|", separator)).points().get(0).fact().getValue())
        .isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          03/10/2026 09:00:00Z,chat,1,0 | may have the day or the month first
          2026-02-30T09:00:00Z,chat,1,0 | is not a time that exists
          2026-03-10,chat,1,0           | is not a date with a time of day
          2026-03-10 09:00 PST,chat,1,0 | is not a date with a time of day
          46091.375,chat,1,0            | looks like a spreadsheet's day number
          1.77313E+09,chat,1,0          | has lost digits
          60,chat,1,0                   | too far from today
          1773133260,,1,0               | resource has no value
          1773133260,chat,NaN,0         | total "NaN" is not a number
          1773133260,chat,1.5,0         | is not a whole number
          1773133260,chat,1e999,0       | is above
          1773133260,chat,-1,0          | is below 0
          1773133260,chat,1,2           | is more than the total
          1773133260,chat,1,200,0       | 5 values under 4 column names
          1773133260,chat,1             | too few values
          """)
  void namesABadRowAndKeepsTheRest(String row, String cause) {
    Rows rows = rows("Title\n" + HEADER + "\n" + row + "\n" + ROW);

    assertThat(rows.tallies()).extracting(Placed::fact).containsExactly(TALLY);
    assertThat(rows.problems())
        .filteredOn(problem -> problem.severity() != Severity.NOTE)
        .singleElement()
        .asString()
        .startsWith("t, line 4: ")
        .contains(cause);
  }

  @Test
  void refusesANumberThatCouldBeTwoThings() {
    Rows rows = rows("time;resource;total;breached\n1773133200;chat;2.000;1");

    assertThat(rows.tallies()).isEmpty();
    assertThat(rows.problems()).singleElement().asString().contains("decimals or thousands");
  }

  @Test
  void countsLinesPastAValueWithALineBreak() {
    Rows rows = rows(HEADER + "1773133200,\"a\nb\",1,0\n" + ROW);

    assertThat(rows.tallies()).extracting(row -> row.place().line()).containsExactly(2, 4);
  }

  @Test
  void aBrokenJsonLineCostsOnlyItself() {
    Rows rows = rows("oops\n" + JSON + "\n{\"time\":\n" + JSON + "\n");

    assertThat(rows.tallies()).extracting(row -> row.place().line()).containsExactly(2, 4);
    assertThat(rows.problems()).extracting(problem -> problem.place().line()).containsExactly(1, 3);
  }

  @Test
  void soDoesABrokenLastLine() {
    assertThat(rows(JSON + "\n{]").tallies()).hasSize(1);
  }

  @Test
  void refusesNestingWithoutEnd() {
    assertThatThrownBy(() -> rows("[".repeat(100_000))).hasMessageContaining("not valid JSON");
  }

  @Test
  void pointsOutAColumnThatWasMeantToCount() {
    Rows rows = rows("run_id,resource,Spike time\na,chat,1773133200");

    assertThat(rows.runMarks()).hasSize(1);
    assertThat(rows.problems())
        .singleElement()
        .asString()
        .contains("if it is spike, give it that name");
  }

  @Test
  void namesEveryLineThatItPassesOver() {
    Rows rows =
        rows("Load test\n" + HEADER + "UTC,-,n,n\n" + ROW + "# " + ROW + HEADER + "Total,,9,9");

    assertThat(rows.tallies()).hasSize(1);
    assertThat(rows.problems())
        .extracting(problem -> problem.severity() + " " + problem)
        .containsExactlyInAnyOrder(
            "NOTE t, line 1: left out as a title, since it comes before the header",
            "NOTE t, line 3: left out as units or a repeated header",
            "WARNING t, line 5: left out as a comment",
            "NOTE t, line 6: left out as units or a repeated header",
            "NOTE t, line 7: left out as a row of totals");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ROW + HEADER,
        "note,time,resource,total,breached,more\nTotal,1773133200,chat,1200,3,",
        "note,time,resource,total,breached\n#1,1773133200,chat,1200,3",
        "time,resource,total,breached,note\n1773133200,chat,1200,3,\"see\n{\"\"a\"\":1}\n\"",
        "{\"activities\":[1],\"time\":1773133200,\"resource\":\"a\",\"total\":1200,\"breached\":3}",
        "```json\n" + JSON + "\n```"
      })
  void aRowWhoseRequiredColumnsParseIsData(String text) {
    Rows rows = rows(text);

    assertThat(rows.tallies()).extracting(Placed::fact).containsExactly(TALLY);
    assertThat(rows.problems()).noneMatch(problem -> problem.severity() == Severity.ERROR);
  }

  @Test
  void aBadRowIsNotExcusedByANameLikeATotals() {
    Rows rows = rows("resource,time,total,breached\naverage,1773133200,,3");

    assertThat(rows.tallies()).isEmpty();
    assertThat(rows.problems()).extracting(Problem::severity).containsExactly(Severity.ERROR);
  }

  @ParameterizedTest
  @ValueSource(strings = {ROW, "x\n", "x,x,x,x,x\n", "#\n"})
  void chargesForGoodRowsAndBadOnesAlike(String row) {
    byte[] content = (HEADER + row.repeat(20_000)).getBytes(UTF_8);
    Lease memory = new MemoryBudget(32L * content.length + 4_000_000).lease();

    assertThatThrownBy(() -> new Rows("t", content, memory))
        .isInstanceOf(OverBudgetException.class);
  }

  @Test
  void refusesARowPastTheLimit() {
    assertThatThrownBy(() -> rows(HEADER + ",".repeat(1_100_000)))
        .hasMessageContaining("a million characters");
    assertThatThrownBy(() -> rows("{\"total\":[" + "[],".repeat(400_000) + "1]}"))
        .hasMessageContaining("a million characters");
  }

  private static Rows rows(String text) {
    return new Rows("t", text.getBytes(UTF_8), Lease.unlimited());
  }
}
