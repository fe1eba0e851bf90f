package io.weft.bench;

import io.weft.cli.Job;
import io.weft.cli.Session;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TablePipeline;

/** What makes a contender's job, in one of Flink's APIs. */
interface Program {
  /** Throws if the job would do other work than the contender's name says. */
  void check(String contender, Session session);

  Job start(Session session);

  record Sql(String statement, Plan plan) implements Program {
    @Override
    public void check(String contender, Session session) {
      plan.check(contender, session.explain(statement));
    }

    @Override
    public Job start(Session session) {
      return session.start(statement);
    }
  }

  record TableApi(TablePipeline insert, Plan plan) implements Program {
    @Override
    public void check(String contender, Session session) {
      plan.check(contender, insert.explain());
    }

    @Override
    public Job start(Session session) {
      return session.job(insert.execute().getJobClient().orElseThrow());
    }
  }

  record Stream(StreamExecutionEnvironment environment) implements Program {
    /** No planner chooses its operators. */
    @Override
    public void check(String contender, Session session) {}

    @Override
    public Job start(Session session) {
      try {
        return session.job(environment.executeAsync());
      } catch (Exception e) {
        throw new IllegalStateException("Cannot start the DataStream job.", e);
      }
    }
  }
}
