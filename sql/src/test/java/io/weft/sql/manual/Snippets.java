package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A page's snippets, with a note of which have been run. Each is found by some words in it. */
final class Snippets {
  private final Page page;
  private final Set<Page.Block> run = new HashSet<>();

  private Snippets(Page page) {
    this.page = page;
  }

  /** Another page's, for a test that builds on its tables. */
  static Snippets of(String page) {
    return new Snippets(Page.read(page));
  }

  Sql sql(String fragment) {
    Page.Block block = page.snippet(fragment);
    return new Sql(block.code(), () -> run.add(block));
  }

  /** Compiles and runs a snippet, and returns the expression {@code result} after it. */
  Object java(String fragment, Program.Context context, String result) throws Exception {
    Page.Block block = page.snippet(fragment);
    run.add(block);
    return Program.compile(block.code(), result).run(context);
  }

  /** Serves a test that is marked {@link Runs}. */
  static final class Audit implements ParameterResolver, AfterTestExecutionCallback {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
      return parameter.getParameter().getType() == Snippets.class;
    }

    @Override
    public Snippets resolveParameter(ParameterContext parameter, ExtensionContext test) {
      return snippets(test);
    }

    @Override
    public void afterTestExecution(ExtensionContext test) {
      Snippets snippets = snippets(test);
      if (test.getExecutionException().isEmpty()) {
        assertThat(snippets.page.snippets())
            .filteredOn(block -> !snippets.run.contains(block))
            .as("snippets of %s that its test did not run", snippets.page.name())
            .isEmpty();
      }
    }

    private static Snippets snippets(ExtensionContext test) {
      String page = test.getRequiredTestMethod().getAnnotation(Runs.class).value();
      return test.getStore(ExtensionContext.Namespace.create(Audit.class))
          .computeIfAbsent(page, Snippets::of, Snippets.class);
    }
  }
}
