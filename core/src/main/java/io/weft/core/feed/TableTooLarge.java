package io.weft.core.feed;

import java.io.IOException;

/** A table fits neither budget. The message gives the size needed and the options to set. */
public final class TableTooLarge extends IOException {
  private static final long serialVersionUID = 1L;

  TableTooLarge(String message) {
    super(message);
  }
}
