package io.fleetwatch.schemas;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;

/** What every user of the generated records needs: their schemas, and their symbols as words. */
public final class Records {
  /** The audit asks for several words for each record. Only generated enums are kept. */
  private static final Map<GenericEnumSymbol<?>, String> WORDS = new ConcurrentHashMap<>();

  private Records() {}

  public static Schema schemaOf(Class<? extends SpecificRecord> type) {
    return SpecificData.getForClass(type).getSchema(type);
  }

  /** A symbol as JSON, metrics and docs spell it: {@code top_k}, {@code no-decision}. */
  public static String word(GenericEnumSymbol<?> symbol) {
    String word = WORDS.get(symbol);
    if (word == null) {
      word = spell(symbol);
      if (symbol instanceof Enum) {
        WORDS.put(symbol, word);
      }
    }
    return word;
  }

  private static String spell(GenericEnumSymbol<?> symbol) {
    String word = symbol.toString().toLowerCase(Locale.ROOT);
    return "hyphens".equals(symbol.getSchema().getProp("spelling")) ? word.replace('_', '-') : word;
  }
}
