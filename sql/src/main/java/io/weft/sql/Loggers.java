package io.weft.sql;

import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * Stands in for SLF4J's factory in the one jar, whose build points all calls of that here. At
 * DEBUG, the HTTP library of the ClickHouse client would log each header, and so the password.
 */
public final class Loggers {
  private static final ILoggerFactory REAL = real();

  private Loggers() {}

  public static Logger getLogger(Class<?> type) {
    return getLogger(type.getName());
  }

  public static Logger getLogger(String name) {
    return name.endsWith(".http.wire") || name.endsWith(".http.headers")
        ? NOPLogger.NOP_LOGGER
        : REAL.getLogger(name);
  }

  private static ILoggerFactory real() {
    // Put together here, as the build rewrites whatever names the class.
    String factory = String.join(".", "org", "slf4j", "LoggerFactory");
    try {
      return (ILoggerFactory) Class.forName(factory).getMethod("getILoggerFactory").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot use SLF4J.", e);
    }
  }
}
