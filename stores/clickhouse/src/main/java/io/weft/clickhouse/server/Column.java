package io.weft.clickhouse.server;

import java.io.Serializable;

/** A column, with its type as the server prints it. */
public record Column(String name, String type) implements Serializable {}
