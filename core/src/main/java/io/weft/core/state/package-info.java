/** What lets a savepoint outlive the job and the release that wrote it. */
@NullMarked
package io.weft.core.state;

import org.jspecify.annotations.NullMarked;
