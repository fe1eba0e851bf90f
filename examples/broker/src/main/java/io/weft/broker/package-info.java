/** A Kafka broker for the examples, in a JVM of its own. */
@NullMarked
package io.weft.broker;

import org.jspecify.annotations.NullMarked;
