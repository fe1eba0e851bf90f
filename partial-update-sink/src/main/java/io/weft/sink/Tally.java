package io.weft.sink;

/**
 * What one merge buffer has done with one group. Its owner writes it, and reporters read it without
 * a lock.
 */
final class Tally {
  long arrived;

  /** Changes that took the place of one in the buffer, or were added to it. */
  long merged;

  /** Changes that lost to one in the buffer. */
  long late;

  long bytes;
}
