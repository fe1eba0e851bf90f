package io.weft.postgres.binlog;

import com.alibaba.hologres.client.impl.binlog.BinlogEventType;
import com.alibaba.hologres.client.model.Column;
import com.alibaba.hologres.client.model.TableSchema;
import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A table {@code t} of two shards on PostgreSQL, with a binlog that a trigger keeps. As in
 * Hologres, the records' numbers have gaps.
 */
final class Logged {
  private static final String[] SET_UP = {
    "CREATE TABLE t (k text COLLATE \"C\", id int, v int, w int, hg_shard_id int GENERATED ALWAYS AS (id % 2) STORED, PRIMARY KEY (k, id))",
    "CREATE SEQUENCE lsn START 10 INCREMENT 3",
    "CREATE TABLE log (lsn int8 DEFAULT nextval('lsn'), type int, micros int8 DEFAULT extract(epoch FROM clock_timestamp()) * 1e6, k text, id int, v int, w int, shard int)",
    """
    CREATE FUNCTION record() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF tg_op <> 'INSERT' THEN
        INSERT INTO log (type, k, id, v, w, shard) SELECT CASE tg_op WHEN 'UPDATE' THEN 3 ELSE 2 END, old.*;
      END IF;
      IF tg_op <> 'DELETE' THEN
        INSERT INTO log (type, k, id, v, w, shard) SELECT CASE tg_op WHEN 'UPDATE' THEN 7 ELSE 5 END, new.*;
      END IF;
      RETURN NULL;
    END $$
    """,
    "CREATE TRIGGER record AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION record()",
    "CREATE TABLE properties (key text, value text)",
    "INSERT INTO properties VALUES ('binlog.level', 'replica'), ('binlog.ttl', '3600'), ('table_id', '1'), ('table_group', 'two'), ('shard_count', '2')",
    "CREATE OR REPLACE VIEW hologres.hg_table_properties AS SELECT table_schema::text table_namespace, table_name::text, key property_key, value property_value FROM properties, information_schema.tables WHERE table_name = 't'",
    "CREATE OR REPLACE VIEW hologres.hg_table_group_properties AS SELECT 'two'::text tablegroup_name, key property_key, value property_value FROM properties",
    // Writes that are due happen on both sides of a look at the binlog's end, and so race the scan.
    "CREATE TABLE due (n serial, statement text)",
    """
    CREATE FUNCTION write_some() RETURNS void LANGUAGE plpgsql AS $$ DECLARE s text; BEGIN
      FOR s IN DELETE FROM due WHERE n < (SELECT min(n) + 4 FROM due) RETURNING statement LOOP
        EXECUTE s;
      END LOOP;
    END $$
    """,
    """
    CREATE FUNCTION hg_get_binlog_cursor(name text, which text, of int,
      OUT hg_binlog_lsn int8, OUT hg_binlog_timestamp_us int8) LANGUAGE plpgsql AS $$ BEGIN
      PERFORM write_some();
      SELECT lsn, micros INTO hg_binlog_lsn, hg_binlog_timestamp_us FROM log WHERE shard = of
        ORDER BY CASE which WHEN 'OLDEST' THEN lsn ELSE -lsn END LIMIT 1;
      PERFORM write_some();
    END $$
    """,
    """
    CREATE FUNCTION hg_get_binlog_cursor_by_timestamp(name text, since timestamptz, of int,
      OUT hg_binlog_lsn int8, OUT hg_binlog_timestamp_us int8) LANGUAGE sql AS $$
      SELECT coalesce(min(lsn), nextval('lsn')), min(micros) FROM log
      WHERE shard = of AND micros >= extract(epoch FROM since) * 1e6 $$
    """
  };

  private final Database db;
  private final Random random;

  Logged(Database db, Random random) {
    this.db = db.execute(SET_UP);
    this.random = random;
  }

  void set(String property, String value) {
    db.execute("UPDATE properties SET value = '%s' WHERE key = '%s'".formatted(value, property));
  }

  boolean isReadTo(Map<Integer, Position> positions) {
    return positions.values().stream()
        .allMatch(p ->
            db.rows("SELECT 1 FROM log WHERE shard = %d AND lsn > %d".formatted(p.shard(), p.lsn()))
                .isEmpty());
  }

  /** Gives records from each position's own on, in batches of up to {@code most}. */
  Subscription.Opener opener(int most) {
    TableSchema.Builder builder = new TableSchema.Builder("1", "1");
    for (String name : List.of("k", "id", "v", "w")) {
      Column column = new Column();
      column.setName(name);
      column.setPrimaryKey(name.equals("k") || name.equals("id"));
      builder.addColumn(column);
    }
    TableSchema schema = builder.build();
    schema.calculateProperties();
    return (server, table, positions) ->
        new Subscription() {
          private long next;

          @Override
          public List<BinlogRecord> poll() {
            String wanted =
                String.join(
                    " OR ",
                    positions.stream()
                        .map(p -> "shard = %d AND lsn >= %d".formatted(p.shard(), p.lsn()))
                        .toList());
            List<BinlogRecord> records = new ArrayList<>();
            for (String row :
                db.rows(
                    "SELECT * FROM log WHERE (%s) AND lsn >= %d ORDER BY lsn LIMIT %d"
                        .formatted(wanted, next, most - random.nextInt(Math.min(most, 20))))) {
              records.add(record(schema, row.split(", ", -1)));
              next = records.get(records.size() - 1).getBinlogLsn() + 1;
            }
            return records;
          }

          @Override
          public void close() {}
        };
  }

  private static BinlogRecord record(TableSchema schema, String[] row) {
    BinlogRecord record =
        new BinlogRecord(
            schema,
            Long.parseLong(row[0]),
            BinlogEventType.of(Long.parseLong(row[1])),
            Long.parseLong(row[2]));
    record.setObject(0, row[3]);
    for (int i = 1; i < 4; i++) {
      record.setObject(i, row[3 + i].equals("null") ? null : Integer.valueOf(row[3 + i]));
    }
    record.setShardId(Integer.parseInt(row[7]));
    return record;
  }
}
