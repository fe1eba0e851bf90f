package io.weft.postgres.type;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Array literals, such as {@code {1,NULL,"a \"b\""}}: an array's value, or one column of a batch.
 */
public final class ArrayText {
  private static final byte[] NULL = "NULL".getBytes(US_ASCII);

  private final Codec element;
  private final boolean quoted;
  private final StringBuilder out = new StringBuilder("{");
  private final StringBuilder scratch = new StringBuilder();

  /** Starts a literal with one dimension. Elements that are arrays go in as their text. */
  public ArrayText(Codec element, LogicalType elementType) {
    this(
        element,
        !elementType.isAnyOf(LogicalTypeFamily.NUMERIC)
            && !elementType.is(LogicalTypeRoot.BOOLEAN));
  }

  private ArrayText(Codec element, boolean quoted) {
    this.element = element;
    this.quoted = quoted;
  }

  public void add(@Nullable Object value) {
    if (out.length() > 1) {
      out.append(',');
    }
    if (value == null) {
      out.append("NULL");
    } else if (quoted) {
      scratch.setLength(0);
      element.printer().print(value, scratch);
      out.append('"')
          .append(scratch.toString().replace("\\", "\\\\").replace("\"", "\\\""))
          .append('"');
    } else {
      element.printer().print(value, out);
    }
  }

  public String finish() {
    return out.append('}').toString();
  }

  static Optional<Codec> codec(LogicalType elementType) {
    boolean nested = elementType.is(LogicalTypeRoot.ARRAY);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
    return Codec.of(elementType)
        .map(element ->
            new Codec(
                element.ddl() + (nested ? "" : "[]"),
                (value, out) -> {
                  ArrayData array = (ArrayData) value;
                  ArrayText text =
                      nested ? new ArrayText(element, false) : new ArrayText(element, elementType);
                  for (int i = 0; i < array.size(); i++) {
                    text.add(getter.getElementOrNull(array, i));
                  }
                  out.append(text.finish());
                },
                text -> parse(text, element, elementType)));
  }

  private static ArrayData parse(byte[] text, Codec element, LogicalType elementType) {
    int at = 0;
    // Bounds, such as [0:2]=, come first where they do not start at 1.
    while (text[at] != '{') {
      at++;
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (at++; at < text.length - 1; at++) {
      int end = endOfElement(text, at);
      if ((text[at] == '{') != elementType.is(LogicalTypeRoot.ARRAY)) {
        throw new IllegalArgumentException("it has another number of dimensions");
      }
      if (!Arrays.equals(text, at, end, NULL, 0, NULL.length)) {
        values.add(
            element
                .parser()
                .parse(
                    text[at] == '"' ? unquote(text, at, end) : Arrays.copyOfRange(text, at, end)));
      } else if (elementType.isNullable()) {
        values.add(null);
      } else {
        throw new IllegalArgumentException("it holds a NULL");
      }
      at = end;
    }
    return new GenericArrayData(values.toArray());
  }

  private static int endOfElement(byte[] text, int start) {
    boolean inQuotes = false;
    int depth = 0;
    int at = start;
    for (; inQuotes || depth > 0 || (text[at] != ',' && text[at] != '}'); at++) {
      switch (text[at]) {
        case '\\' -> at++;
        case '"' -> inQuotes = !inQuotes;
        case '{' -> depth += inQuotes ? 0 : 1;
        case '}' -> depth -= inQuotes ? 0 : 1;
        default -> {}
      }
    }
    return at;
  }

  private static byte[] unquote(byte[] text, int start, int end) {
    byte[] plain = new byte[end - start];
    int size = 0;
    for (int at = start + 1; at < end - 1; at++) {
      at += text[at] == '\\' ? 1 : 0;
      plain[size++] = text[at];
    }
    return Arrays.copyOf(plain, size);
  }
}
