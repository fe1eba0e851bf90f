/** A complete changelog with no ChangelogNormalize. */
@NullMarked
package io.weft.changelog;

import org.jspecify.annotations.NullMarked;
