package io.weft.sql.manual;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks the test that runs all the SQL and Java of one page. It takes them as a parameter of type
 * {@link Snippets}, and fails if it leaves one out.
 */
@Test
@ExtendWith(Snippets.Audit.class)
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface Runs {
  /** The page's path from the project's root. */
  String value();
}
