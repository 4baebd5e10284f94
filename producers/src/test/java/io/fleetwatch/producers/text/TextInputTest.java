package io.fleetwatch.producers.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextInputTest {
  private static final String PROSE = "{\"note\":\"the rest of the story is in the thing\"}\n";
  private static final List<String> LATIN =
      List.of(
          "",
          "{\"id\":\"é\"}",
          PROSE.repeat(2000) + "Größe, 1 €",
          "time,total\n1,ö\n",
          "run,config\n1,café");

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void readsUnicode(String name) throws IOException {
    for (String text : LATIN) {
      byte[] marked = ("\uFEFF" + text).getBytes(Charset.forName(name));

      assertThat(asStream(text.getBytes(Charset.forName(name)))).isEqualTo(text);
      assertThat(asStream(marked)).isEqualTo(text);
      assertThat(asFile(marked)).isEqualTo(text);
      assertThat(asFile(text.getBytes(Charset.forName(name)))).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "windows-1252"})
  void tellsAFilesEncodingHoweverLateItsFirstAccentComes(String name) throws IOException {
    for (String text : LATIN) {
      assertThat(asFile(text.getBytes(Charset.forName(name)))).isEqualTo(text);
    }
  }

  @Test
  void neverMisreadsUtf8() throws IOException {
    int[] letters = "éöçß€’ 配置スト한😀→деαไทשcaf,1{\"\n".codePoints().toArray();
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(1 + i % 12, 0, letters.length).forEach(n -> text.appendCodePoint(letters[n]));
      byte[] bytes = text.toString().getBytes(UTF_8);

      assertThat(asFile(bytes)).isEqualTo(text.toString());
      assertThat(asStream(bytes)).isEqualTo(text.toString());
    }
  }

  @Test
  void aSplitCharacterInAStreamCostsOnlyItself() throws IOException {
    assertThat(asStream("{\"response\":\"\u00e2\u0082 \u00c3\u00a9\"}".getBytes(ISO_8859_1)))
        .isEqualTo("{\"response\":\"\uFFFD é\"}");
    assertThat(asStream("{\"id\":\"\u00e2 and so on\"}".getBytes(ISO_8859_1)))
        .isEqualTo("{\"id\":\"\uFFFD and so on\"}");
  }

  private static String asStream(byte[] bytes) throws IOException {
    return all(TextInput.reader(new ByteArrayInputStream(bytes)));
  }

  private static String asFile(byte[] bytes) throws IOException {
    return all(TextInput.reader(bytes));
  }

  private static String all(Reader reader) throws IOException {
    StringWriter text = new StringWriter();
    reader.transferTo(text);
    return text.toString();
  }
}
