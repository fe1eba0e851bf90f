/** Database servers on loopback, for tests and benchmarks. */
@NullMarked
package io.weft.servers;

import org.jspecify.annotations.NullMarked;
