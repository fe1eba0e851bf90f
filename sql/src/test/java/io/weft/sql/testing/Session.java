package io.weft.sql.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** A SQL session on a {@link Lake}. */
public final class Session {

  private final StreamTableEnvironment tables;
  private final Consumer<Job> started;

  Session(StreamTableEnvironment tables, Consumer<Job> started) {
    this.tables = tables;
    this.started = started;
  }

  public StreamTableEnvironment tables() {
    return tables;
  }

  public Session set(String key, String value) {
    tables.getConfig().set(key, value);
    return this;
  }

  /** Lets this session's jobs restart at once after a failure. */
  public Session restarting() {
    return set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "10")
        .set("restart-strategy.fixed-delay.delay", "0 s");
  }

  /** Runs statements one after another, each to its end. */
  public Session execute(String... statements) {
    for (String statement : statements) {
      try {
        tables.executeSql(statement).await(2, TimeUnit.MINUTES);
      } catch (InterruptedException | ExecutionException | TimeoutException e) {
        throw new IllegalStateException(statement, e);
      }
    }
    return this;
  }

  /** The rows of a query that ends, in the order of their arrival. */
  public List<Row> collect(String query) {
    CloseableIterator<Row> rows = tables.executeSql(query).collect();
    List<Row> all = new ArrayList<>();
    rows.forEachRemaining(all::add);
    return all;
  }

  /** The rows of a query that ends, each as in {@code 1, a, null}. */
  public List<String> rows(String query) {
    return collect(query).stream().map(Changes::values).toList();
  }

  /** Starts inserts as one statement set. */
  public Job start(String... inserts) {
    return watch(statementSet(inserts).execute());
  }

  /** Starts any other statement that is a job, such as {@code EXECUTE PLAN}. */
  public Job submit(String statement) {
    return watch(tables.executeSql(statement));
  }

  /** Calls a procedure, whose job runs on the tests' cluster, and returns its one row. */
  public String call(String procedure) {
    TestStreamEnvironment.setAsContext(Cluster.FLINK, 1);
    try {
      return rows("CALL " + procedure).get(0);
    } finally {
      TestStreamEnvironment.unsetAsContext();
    }
  }

  /** Calls a procedure that starts a job and returns its id. */
  public Job startCall(String procedure) {
    Job job = new Job(JobID.fromHexString(call(procedure).substring("JobID=".length())));
    started.accept(job);
    return job;
  }

  /** Starts a streaming query, whose changes can be seen without waiting for a checkpoint. */
  public Changes stream(String query) {
    return stream(tables.sqlQuery(query));
  }

  /** The same for a table of this session. */
  public Changes stream(Table table) {
    return stream(table, new Changes());
  }

  /** Goes on with a stopped query, in a session that is set to restore its savepoint. */
  public void resume(String query, Changes changes) {
    stream(tables.sqlQuery(query), changes);
  }

  private Changes stream(Table table, Changes changes) {
    Schema schema =
        Schema.newBuilder()
            .fromRowDataType(table.getResolvedSchema().toSourceRowDataType())
            .build();
    changes.job = watch(table.executeInsert(TestConnector.sink(changes, schema)));
    return changes;
  }

  /** The plans, down to the job's operators, of inserts as one statement set. */
  public String explain(String... inserts) {
    return statementSet(inserts)
        .explain(ExplainDetail.CHANGELOG_MODE, ExplainDetail.JSON_EXECUTION_PLAN);
  }

  /** The DataStream environment beneath this session. */
  public StreamExecutionEnvironment environment() {
    return ((StreamTableEnvironmentImpl) tables).execEnv();
  }

  /** The uids in a job of these inserts and all that the environment has. Fails if two clash. */
  public List<String> uids(String... inserts) {
    if (inserts.length > 0) {
      statementSet(inserts).attachAsDataStream();
    }
    StreamGraph graph = environment().getStreamGraph();
    graph.getJobGraph();
    return graph.getStreamNodes().stream()
        .map(StreamNode::getTransformationUID)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Declares a temporary table of {@code columns} that reads the returned script. */
  public Script script(String name, String columns, Script.Mode mode) {
    Script script = new Script(mode);
    execute(
        "CREATE TEMPORARY TABLE %s (%s) WITH ('connector' = 'test', 'id' = '%s')"
            .formatted(name, columns, TestConnector.register(script)));
    return script;
  }

  private StreamStatementSet statementSet(String... inserts) {
    StreamStatementSet set = tables.createStatementSet();
    for (String insert : inserts) {
      set.addInsertSql(insert);
    }
    return set;
  }

  private Job watch(TableResult result) {
    Job job = new Job(result.getJobClient().orElseThrow().getJobID());
    started.accept(job);
    return job;
  }
}
