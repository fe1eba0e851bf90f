package io.weft.lookup.stream;

import static org.apache.flink.table.types.extraction.ExtractionUtils.primitiveToWrapper;
import static org.apache.flink.table.types.utils.TypeConversions.fromLogicalToDataType;

import java.io.Serializable;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Fills a record, or the fields of a class with a constructor without parameters. The columns give
 * the types, so unlike in Flink's own extraction a {@code BigDecimal} needs no annotation.
 */
@SuppressWarnings("NullAway.Init") // Decoders are opened.
public final class ObjectDecoder<D> implements Decoder<D> {
  private static final long serialVersionUID = 1L;

  private final Class<D> type;
  private final List<Member> members = new ArrayList<>();
  private transient Constructor<D> constructor;
  private transient Field[] fields;
  private transient @Nullable Object[] values;

  private record Member(
      String column, RowData.FieldGetter getter, DataStructureConverter<Object, Object> converter)
      implements Serializable {}

  /** Matches each field with one of these columns, or refuses the class. */
  public ObjectDecoder(Class<D> type, RowType available) {
    this.type = type;
    if (Modifier.isAbstract(type.getModifiers()) || fieldsOf(type).length == 0) {
      throw notFillable();
    }
    try {
      var _ = constructor();
    } catch (NoSuchMethodException e) {
      throw notFillable();
    }
    for (Field field : fieldsOf(type)) {
      String column = columnOf(field, available.getFieldNames());
      LogicalType stored = available.getTypeAt(available.getFieldIndex(column));
      Class<?> wanted = primitiveToWrapper(field.getType());
      if (!stored.supportsOutputConversion(wanted)) {
        throw new ValidationException(
            String.format(
                "Cannot fill %s from column '%s' of type %s. Declare it as %s.",
                nameOf(field),
                column,
                stored.asSummaryString(),
                stored.getDefaultConversion().getSimpleName()));
      }
      if (columns().contains(column)) {
        throw new ValidationException(
            String.format(
                "Cannot fill %s: another field takes column '%s'. Remove one of them.",
                nameOf(field), column));
      }
      members.add(
          new Member(
              column,
              RowData.createFieldGetter(stored, members.size()),
              DataStructureConverters.getConverter(
                  fromLogicalToDataType(stored).bridgedTo(wanted))));
    }
  }

  /** The columns that a row must start with. */
  public List<String> columns() {
    return members.stream().map(Member::column).toList();
  }

  @Override
  public void open(ClassLoader loader) throws NoSuchMethodException {
    members.forEach(member -> member.converter.open(loader));
    constructor = constructor();
    constructor.setAccessible(true);
    fields = fieldsOf(type);
    AccessibleObject.setAccessible(fields, true);
    values = new Object[fields.length];
  }

  @Override
  public D decode(RowData row) throws ReflectiveOperationException {
    for (int i = 0; i < values.length; i++) {
      Member member = members.get(i);
      values[i] = member.converter.toExternalOrNull(member.getter.getFieldOrNull(row));
      if (values[i] == null && fields[i].getType().isPrimitive()) {
        throw new IllegalStateException(
            String.format(
                "Cannot fill %s: column '%s' is NULL. Declare it as %s.",
                nameOf(fields[i]),
                member.column,
                primitiveToWrapper(fields[i].getType()).getSimpleName()));
      }
    }
    if (constructor.getParameterCount() > 0) {
      return constructor.newInstance(values);
    }
    D object = constructor.newInstance();
    for (int i = 0; i < values.length; i++) {
      fields[i].set(object, values[i]);
    }
    return object;
  }

  private Constructor<D> constructor() throws NoSuchMethodException {
    return type.isRecord()
        ? type.getDeclaredConstructor(
            Arrays.stream(fieldsOf(type)).map(Field::getType).toArray(Class<?>[]::new))
        : type.getDeclaredConstructor();
  }

  /** In an order that is the same in every JVM: a record's own, else by name. */
  private static Field[] fieldsOf(Class<?> type) {
    List<String> components =
        type.isRecord()
            ? Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName).toList()
            : List.of();
    return TypeExtractor.getAllDeclaredFields(type, false).stream()
        .sorted(
            Comparator.comparingInt((Field field) -> components.indexOf(field.getName()))
                .thenComparing(Field::getName))
        .toArray(Field[]::new);
  }

  private String columnOf(Field field, List<String> columns) {
    if (columns.contains(field.getName())) {
      return field.getName();
    }
    List<String> alike =
        columns.stream().filter(column -> plain(column).equals(plain(field.getName()))).toList();
    if (alike.size() != 1) {
      throw new ValidationException(
          String.format(
              "Cannot fill %s: no single column has that name. Name it after one of %s.",
              nameOf(field), columns));
    }
    return alike.get(0);
  }

  private static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private String nameOf(Field field) {
    return type.getSimpleName() + "." + field.getName();
  }

  private ValidationException notFillable() {
    return new ValidationException(
        "Cannot make rows of "
            + type.getName()
            + ". Use a record, or a static class with fields and a constructor without"
            + " parameters.");
  }
}
